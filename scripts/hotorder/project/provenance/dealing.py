"""A model of trip counts, for a loop of which only entries and trips in all are known."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hotorder.core.metrics import Floats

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
    """What the copies of a loop with one factor do together."""

    entries: float = 0
    trips: float = 0


def deal(work: Mapping[int, Work], factors: Sequence[int], guarded: bool) -> dict[int, Work]:
    """Deal the trips of each entry to loops with these `factors`, largest first.

    `guarded` says that `work` counts the entries that made no trip too.

    >>> deal({1: Work(entries=3, trips=30)}, [4, 1], guarded=True)
    {4: Work(entries=3, trips=6), 1: Work(entries=3, trips=6)}
    """
    entries = max(part.entries for part in work.values())
    total = sum(factor * part.trips for factor, part in work.items())
    left, times = _sample(total, entries, factors[0], guarded)
    dealt = {}
    for factor in factors:
        taken, left = np.divmod(left, factor)
        dealt[factor] = Work(float(times @ (taken > 0)), float(times @ taken))
    # The sample's mean is only near the true one, so each loop takes what the later ones leave.
    later = float(times @ left) + sum(factor * dealt[factor].trips for factor in factors)
    for factor in factors:
        entered, trips = dealt[factor]
        later -= factor * trips
        trips = max((total - later) / factor, 0) if entered else 0
        if total % 1 == 0:
            trips = min(round(trips), total // factor)
            entered = min(max(round(entered), 1), trips)
        total -= factor * trips
        dealt[factor] = Work(entered, trips)
    return dealt


def _sample(total: float, entries: float, factor: int, guarded: bool) -> tuple[Floats, Floats]:
    """Typical trip counts of single entries, and how many entries make each."""
    mean = total / entries if entries else 0
    if math.isclose(mean, round(mean)):
        return np.array([float(round(mean))]), np.array([float(entries)])
    if entries > 2 and mean > ROUND:
        # Full buffers and then a last one, if a size fits that is too round to do so by chance.
        unit = 2 ** math.ceil(math.log2(ROUND * max(mean / (entries - 1), 1)))
        if (rest := total - (entries - 1) * (size := math.ceil(mean / unit) * unit)) >= 0:
            return np.array([size, rest // 1]), np.array([entries - 1.0, 1.0])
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
    return trips, np.full(len(trips), entries / len(trips))
