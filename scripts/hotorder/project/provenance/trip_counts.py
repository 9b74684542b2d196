"""The trip counts of single entries to a loop, and how the optimizer's copies divide them."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hotorder.core.metrics import Floats
from hotorder.core.profile import EXACT_TRIPS, Trips

QUANTILES = (np.arange(64) + 0.5) / 64
RESIDUES = np.arange(64) * 5 % 16 - 7
"""Added to long trip counts, so that every remainder is as likely."""
OFTEN_SKIPPED = 1.5
"""Below this mean some entries are taken to make no trip."""
LONG = 30
"""Trip counts are geometric below this mean, and above it even within a half of the mean."""
ROUND = 8
"""A total that this divides is seldom chance: buffers and tables come in round sizes."""


class Work(NamedTuple):
    """How often some loops are entered, and how many trips they make in all."""

    entries: float = 0
    trips: float = 0


class Stage(NamedTuple):
    """A kind of copy of a loop. The greater stages take their trips first."""

    vector: bool
    factor: int
    leaves_one: bool = False
    """Whether the last trip is always left to a scalar loop, as for loads with gaps."""


class Distribution(NamedTuple):
    """Trip counts and how many entries made each. `total` is exact even where they are not."""

    trips: Floats
    entries: Floats
    total: float
    recorded: bool = False

    def reaching(self, trips: int) -> float:
        """How many entries made at least so many trips."""
        return float(self.entries @ (self.trips >= trips))


def joined(parts: Iterable[Distribution]) -> Distribution:
    trips, entries, totals, known = zip(*parts, strict=True)
    return Distribution(np.concatenate(trips), np.concatenate(entries), sum(totals), all(known))


def recorded(trips: Trips, header: Work, total: float) -> Distribution | None:
    """From the profiler's counts of a loop's header, if they account for all its runs.

    A block that runs `total` times in all is missed by the last iteration of some entries.
    """
    runs, entries = np.array([*trips], dtype=float), np.array([*trips.values()], dtype=float)
    rest = header.trips - runs @ entries
    if not (trips and math.isclose(entries.sum(), header.entries)):
        return None
    if max(trips) <= EXACT_TRIPS and not math.isclose(rest, 0, abs_tol=1e-9 * header.trips):
        return None
    missed = (header.trips - total) / header.entries
    parts = [entries * (1 - missed), entries * missed]
    return Distribution(np.concatenate([runs, runs - 1]), np.concatenate(parts), total, True)


def modelled(work: Work, factor: int, guarded: bool) -> Distribution:
    """From the totals alone. `guarded` says that an entry may make no trip.

    `factor` is that of the loop that will take the trips first.
    """
    entries, total = work
    mean = total / entries if entries else 0
    if math.isclose(mean, round(mean)):
        return Distribution(np.array([float(round(mean))]), np.array([float(entries)]), total)
    if entries > 2 and mean > ROUND:
        # Full buffers and then a last one, if a size fits that is too round to do so by chance.
        unit = 2 ** math.ceil(math.log2(ROUND * max(mean / (entries - 1), 1)))
        if (rest := total - (entries - 1) * (size := math.ceil(mean / unit) * unit)) >= 0:
            return Distribution(np.array([size, rest // 1]), np.array([entries - 1.0, 1.0]), total)
    least = int(mean >= (OFTEN_SKIPPED if guarded else 1))
    if mean < 1:
        trips = np.floor(mean + QUANTILES)
    elif mean < LONG:
        trips = least + np.floor(np.log(QUANTILES) / np.log((mean - least) / (mean - least + 1)))
    else:
        trips = np.floor(mean * (0.5 + QUANTILES)) + RESIDUES
    step = math.gcd(round(total), 64) if math.isclose(total, round(total), rel_tol=1e-13) else 1
    if step >= ROUND and mean >= (step := min(step, factor)):
        trips = np.maximum(np.round(trips / step), least) * step
    return Distribution(trips, np.full(len(trips), entries / len(trips)), total)


def divide(distribution: Distribution, stages: Sequence[Stage]) -> dict[Stage, Work]:
    """Give each stage in turn as many of an entry's trips as its factor allows.

    >>> ten_trips = modelled(Work(entries=3, trips=30), 4, guarded=True)
    >>> list(divide(ten_trips, [Stage(True, 4), Stage(False, 1)]).values())
    [Work(entries=3, trips=6), Work(entries=3, trips=6)]
    """
    left, times, total, _ = distribution
    work = {}
    for stage in stages:
        taken = np.maximum(left - stage.leaves_one, 0) // stage.factor
        left = left - taken * stage.factor
        work[stage] = Work(float(times @ (taken > 0)), float(times @ taken))
    # Only the total is exact, so each stage takes what the later ones leave of it.
    later = float(times @ left) + sum(stage.factor * work[stage].trips for stage in stages)
    for stage in stages:
        entered, trips = work[stage]
        later -= stage.factor * trips
        trips = max((total - later) / stage.factor, 0) if entered else 0
        if total % 1 == 0:
            trips = min(round(trips), total // stage.factor)
            entered = min(max(round(entered), 1), trips)
        total -= stage.factor * trips
        work[stage] = Work(entered, trips)
    return work
