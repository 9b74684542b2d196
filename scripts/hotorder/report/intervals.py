"""Confidence intervals for the difference between two heuristics."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hotorder.experiment.stages.score import DIVISORS

RESAMPLES = 10_000
SEED = 2025
FEWEST_FAMILIES = 5
"""With fewer, the resamples are too alike to give an interval."""
NOTE = (
    f"`low` and `high` bound a 95% interval, from {RESAMPLES:,} bootstrap resamples of program "
    f"families. There is none with fewer than {FEWEST_FAMILIES} families."
)


class Difference(NamedTuple):
    difference: float
    low: float
    high: float
    families: int


def mean(sums: pd.DataFrame, metric: str) -> float:
    """Of the scored rows that these rows of sums.csv stand for."""
    return float(sums[metric].sum() / (sums[DIVISORS[metric]].sum() or np.nan))


def difference(first: pd.DataFrame, second: pd.DataFrame, metric: str) -> Difference:
    """The mean of `first` less that of `second`, each given as its rows of sums.csv.

    Programs that share code are not independent, so whole families are drawn, the same for both.
    """
    sides = [side.groupby("family")[[metric, DIVISORS[metric]]].sum() for side in (first, second)]
    sums = pd.concat(sides, axis=1).sort_index().fillna(0).to_numpy(dtype=float)
    value, low, high = _gap(sums.sum(axis=0)), np.nan, np.nan
    if len(sums) >= FEWEST_FAMILIES and np.isfinite(value):
        low, high = np.nanpercentile(_gap(_draws(len(sums)) @ sums), [2.5, 97.5])
    return Difference(float(value), low, high, len(sums))


def _gap(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return np.round(totals[..., 0] / totals[..., 1] - totals[..., 2] / totals[..., 3], 6)


@lru_cache(maxsize=16)
def _draws(families: int) -> NDArray[np.float64]:
    """How often each resample holds each family. NumPy keeps RandomState's stream as it is."""
    random = np.random.RandomState(SEED)
    return random.multinomial(families, [1 / families] * families, RESAMPLES).astype(float)
