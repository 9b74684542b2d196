"""The counts of a cBench program that does its work many times, from short runs."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from hotorder.core.metrics import Integers


def at_repeat(
    repeat: int,
    measure: Callable[[int], Integers],
    start: int = 1,
    confirm: bool = True,
    optional: ArrayLike = False,
) -> tuple[Integers, int]:
    """The counts of a run of `repeat` repeats, and the fewest repeats that they were found from.

    `measure` runs any number, and keeps its results. The counts follow the line through the runs of
    1 and 2 repeats, or of 2 and 3, as the first repeat may do work that later ones skip. A third
    run must `confirm` the line, and no count may fall along it. Failing that, the program is run in
    full. An `optional` counter may be off the line, and is then given as 0.

    >>> at_repeat(100, lambda repeats: np.array([7, 10 * repeats, max(repeats - 2, 0)]))
    (array([   7, 1000,   98]), 2)
    """
    for first in range(start, 3) if repeat > 3 else ():
        base, slope = measure(first), measure(first + 1) - measure(first)
        linear = slope >= 0
        if confirm or first > 1:
            linear &= measure(first + 2) == base + 2 * slope
        if np.logical_or(linear, optional).all():
            return np.where(linear, base + slope * (repeat - first), 0), first
    return measure(repeat), repeat
