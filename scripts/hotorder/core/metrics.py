"""How close estimated counts are to the true ones. docs/metrics.md defines each metric."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

METRICS = ("thesis", "ties_free", "distinct", "overlap")
"""Those of one function, which `score` gives."""
SIGNIFICANT_DIGITS = 6
HOT = 0.99
"""The share of a module's executions that its hot blocks make up."""

type Integers = NDArray[np.int64]
type Floats = NDArray[np.float64]


def score(names: Sequence[str], truths: ArrayLike, estimates: ArrayLike) -> Floats:
    """Score each estimate against each truth, in O(n log n) for n blocks.

    Both hold one row of counts a profile. The result is in percent, indexed by estimate, truth
    and metric. `distinct` is NaN where all true counts are equal.

    >>> score("abcde", [[3, 27, 24, 24, 3]], [[5, 4, 3, 2, 1]]).round()[0, 0, :3].tolist()
    [70.0, 70.0, 62.0]
    """
    size = len(names)
    by_name = sorted(range(size), key=names.__getitem__)
    truth = np.asarray(truths)[:, by_name]
    estimate = np.asarray(estimates, dtype=float)[:, by_name]

    true_order = np.argsort(-truth, kind="stable")
    place = np.argsort(true_order)
    first_of_tie = _first_equal(np.take_along_axis(truth, true_order, axis=1))
    tied_place = np.take_along_axis(first_of_tie, place, axis=1)
    order = np.argsort(-_without_noise(estimate), kind="stable")

    swaps, real_swaps = _inversions(np.stack([place, tied_place])[:, :, order]).transpose(0, 2, 1)
    pairs = size * (size - 1) / 2
    distinct_pairs = first_of_tie.sum(axis=1)
    overlap = np.minimum(_shares(estimate)[:, None], _shares(truth)).sum(axis=-1)
    with np.errstate(invalid="ignore"):
        accuracy = [1 - swaps / pairs, 1 - real_swaps / pairs, 1 - real_swaps / distinct_pairs]
    return 100 * np.stack([*accuracy, overlap], axis=-1)


def far_off(truth: ArrayLike, estimate: ArrayLike) -> float:
    """The percentage of a module's hot blocks whose count is off by more than twofold.

    Both hold the counts of all its blocks. One that ties with a hot block is hot too.

    >>> far_off([600, 300, 95, 5], [1200, 149, 95, 5000]) == 100 / 3
    True
    """
    true, estimated = np.asarray(truth, dtype=float), np.asarray(estimate, dtype=float)
    falling = -np.sort(-true)
    sums = falling.cumsum()
    hot = true >= falling[np.searchsorted(sums, HOT * sums[-1])]
    wrong = (estimated > 2 * true) | (2 * estimated < true)
    return 100 * int((hot & wrong).sum()) / int(hot.sum())


def _without_noise(estimate: Floats) -> Floats:
    """Round away floating-point noise, which would split ties. Whole counts have none."""
    mantissa, exponent = np.frexp(estimate)
    precision = 10.0**SIGNIFICANT_DIGITS
    rounded = np.ldexp(np.round(mantissa * precision) / precision, exponent)
    whole = (estimate == np.floor(estimate)).all(axis=1, keepdims=True)
    return np.where(whole, estimate, rounded)


def _shares(counts: Floats) -> Floats:
    total = counts.sum(axis=1, keepdims=True, dtype=float)
    return counts / np.where(total > 0, total, 1)


def _first_equal(rows: Floats) -> Integers:
    """For each item of sorted rows, the position of the first that equals it."""
    starts = np.zeros(rows.shape, dtype=np.int64)
    starts[:, 1:] = np.where(rows[:, 1:] != rows[:, :-1], np.arange(1, rows.shape[1]), 0)
    return np.maximum.accumulate(starts, axis=1)


def _inversions(ranks: Integers) -> Integers:
    """The pairs out of order along the last axis, by one bottom-up merge sort of all rows."""
    *rows, size = ranks.shape
    padded = np.full((*rows, 1 << (size - 1).bit_length()), size, dtype=np.int32)
    padded[..., :size] = ranks
    total = np.zeros(rows, dtype=np.int64)
    width = 1
    while width < size:
        runs = padded.reshape(*rows, -1, 2 * width) * 2
        runs[..., width:] += 1  # the lowest bit marks the right run
        runs.sort(kind="stable")
        # An item of the right run moves left past exactly the larger items of the left run.
        places_before = runs.shape[-2] * sum(range(width, 2 * width))
        total += places_before - (runs & 1).sum(axis=-2) @ np.arange(2 * width)
        padded = runs >> 1
        width *= 2
    return total
