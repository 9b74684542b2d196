"""Corrections for branches on which a model is far off: GraalSP's two, and known trip counts."""

from math import log1p

import numpy as np
from numpy.typing import NDArray

from hotorder.predict.learned.features import column, prior

LOOP = 0.2
"""The least probability that a loop's own test repeats it."""
DEAD_END = 0.8
"""The greatest probability of an edge that ends the program, if the other has work ahead."""
WORK = 12
"""In instructions, about the 50 bytes of the original."""


def guarded(shares: NDArray[np.float64], matrix: NDArray[np.float32]) -> NDArray[np.float64]:
    """The probabilities of the rows of `matrix`, with those of two-way branches corrected."""
    tests = (column(matrix, "is_header") > 0) | (column(matrix, "repeats_loop") > 0)
    stays = tests & (column(matrix, "loops_left_lead") < 0)
    works = column(matrix, "ahead_longest") >= log1p(WORK)
    survives = works & (column(matrix, "first_dead_ends_lead") < 0)
    least = np.maximum(stays * LOOP, survives * (1 - DEAD_END))
    first, second = np.flatnonzero(column(matrix, "ways") == 2).reshape(-1, 2).T
    exact, odds = column(matrix, "is_exact") > 0, np.exp(prior(matrix))
    shares = shares.copy()
    for own, other in ((first, second), (second, first)):
        counted = odds[own] / (odds[own] + odds[other])
        shares[own] = np.where(exact[own], counted, shares[own].clip(least[own], 1 - least[other]))
    return shares
