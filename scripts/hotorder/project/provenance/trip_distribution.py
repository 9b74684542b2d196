"""How many trips each entry to a loop makes, and how the optimizer's copies of it divide them.

A *trip* is one run of a loop's body. loop-vectorize and loop-unroll turn one loop into a main loop,
which makes `factor` trips at a time, and remainder loops for what is left. How often each runs
depends on the single entries, and not just on the total. With a factor of 8, ten entries of 7 trips
never reach the main loop, while one entry of 70 makes 8 trips there and leaves 6.

So projection needs the *trip distribution*: how many entries made each number of trips. The
profiler records it where it can, and otherwise we model it from the loop's edge counts.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from hotorder.core.metrics import Floats
from hotorder.core.profile import EXACT_TRIPS, Trips
from hotorder.project.provenance.loop_nest import LoopForm

QUANTILES = (np.arange(64) + 0.5) / 64
"""A modelled distribution is 64 equally likely trip counts, taken at these quantiles."""
RESIDUES = np.arange(64) * 5 % 16 - 7
"""Offsets from -7 to 8 for long trip counts, meant to make each remainder equally likely."""
OFTEN_SKIPPED = 1.5
"""Below this mean, some entries are taken to make no trip, if the loop allows that."""
LONG = 30
"""Trip counts are geometric below this mean, and above it uniform from 0.5 to 1.5 times it."""
ROUND = 8
"""A multiple of this is seldom chance, since buffers and tables come in round sizes."""


class LoopTotals(NamedTuple):
    """How often some loops are entered, and how many trips they make in all."""

    entries: float = 0
    trips: float = 0


class TripDistribution(NamedTuple):
    """`entries[i]` entries made `trips[i]` trips each.

    `total` is the exact number of all trips. The arrays need not add up to it, since a model is
    approximate and the profiler records long trip counts only modulo 64.
    """

    trips: Floats
    entries: Floats
    total: float
    is_recorded: bool = False

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        trips, entries, totals, recorded = zip(*parts, strict=True)
        return cls(np.concatenate(trips), np.concatenate(entries), sum(totals), all(recorded))

    @classmethod
    def recorded(cls, trips: Trips, header: LoopTotals, total: float) -> Self | None:
        """From the profiler's record of a loop's header, if that agrees with the header's counts.

        We count trips at a block that ran `total` times. If that is less often than the header,
        then the last iteration of some entries left before the block, and those have one trip less.
        """
        runs, entries = np.array([*trips], dtype=float), np.array([*trips.values()], dtype=float)
        rest = header.trips - runs @ entries
        if not (trips and math.isclose(entries.sum(), header.entries)):
            return None
        if max(trips) <= EXACT_TRIPS and not math.isclose(rest, 0, abs_tol=1e-9 * header.trips):
            return None
        missed = (header.trips - total) / header.entries
        parts = [entries * (1 - missed), entries * missed]
        return cls(np.concatenate([runs, runs - 1]), np.concatenate(parts), total, True)

    @classmethod
    def modelled(cls, totals: LoopTotals, factor: int, may_skip: bool) -> Self:
        """A plausible distribution with these totals.

        `factor` is that of the main loop, and `may_skip` says that an entry can make no trip.
        """
        entries, total = totals
        mean = total / entries if entries else 0
        # A whole mean is taken for a constant trip count.
        if math.isclose(mean, round(mean)):
            return cls(np.array([float(round(mean))]), np.array([float(entries)]), total)
        # A mean just under a round size is taken for full buffers and a last, partial one: 100
        # entries with 406,000 trips are 99 of 4,096 and one of 496. The size must be a multiple of
        # a power of two that is too large for it to fit by chance.
        if entries > 2 and mean > ROUND:
            unit = 2 ** math.ceil(math.log2(ROUND * max(mean / (entries - 1), 1)))
            if (rest := total - (entries - 1) * (size := math.ceil(mean / unit) * unit)) >= 0:
                return cls(np.array([size, rest // 1]), np.array([entries - 1.0, 1.0]), total)
        least = int(mean >= (OFTEN_SKIPPED if may_skip else 1))
        if mean < 1:  # no trip or one
            trips = np.floor(mean + QUANTILES)
        elif mean < LONG:
            staying = (mean - least) / (mean - least + 1)
            trips = least + np.floor(np.log(QUANTILES) / np.log(staying))
        else:
            trips = np.floor(mean * (0.5 + QUANTILES)) + RESIDUES
        # A round total suggests that each trip count is round, and leaves the remainder loop less.
        step = math.gcd(round(total), 64) if math.isclose(total, round(total), rel_tol=1e-13) else 1
        if step >= ROUND and mean >= (step := min(step, factor)):
            trips = np.maximum(np.round(trips / step), least) * step
        return cls(trips, np.full(len(trips), entries / len(trips)), total)

    def reaching(self, trips: int) -> float:
        """How many entries made at least so many trips."""
        return float(self.entries @ (self.trips >= trips))

    def among(self, forms: Sequence[LoopForm]) -> dict[LoopForm, LoopTotals]:
        """Give each loop in turn, main loop first, as many of an entry's trips as its factor fits.

        Ten trips are two of a loop vectorized by 4, and two of its scalar remainder:

        >>> tens = TripDistribution.modelled(LoopTotals(entries=3, trips=30), 4, may_skip=True)
        >>> list(tens.among([LoopForm(True, 4), LoopForm(False, 1)]).values())
        [LoopTotals(entries=3, trips=6), LoopTotals(entries=3, trips=6)]
        """
        left, entries, total, _ = self
        totals = {}
        for form in forms:
            taken = np.maximum(left - form.needs_epilogue, 0) // form.factor
            left = left - taken * form.factor
            totals[form] = LoopTotals(float(entries @ (taken > 0)), float(entries @ taken))
        # Only `total` is exact, so each loop gets what the later ones leave of it. The error of the
        # distribution thus goes to the main loop. Whole counts stay whole.
        later = float(entries @ left) + sum(form.factor * totals[form].trips for form in forms)
        for form in forms:
            entered, trips = totals[form]
            later -= form.factor * trips
            trips = max((total - later) / form.factor, 0) if entered else 0
            if total % 1 == 0:
                trips = min(round(trips), total // form.factor)
                entered = min(max(round(entered), 1), trips)
            total -= form.factor * trips
            totals[form] = LoopTotals(entered, trips)
        return totals
