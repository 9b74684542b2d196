"""Confidence intervals for the difference between two heuristics."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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


def difference(first: pd.DataFrame, second: pd.DataFrame, metric: str) -> Difference:
    """The mean of `first` less that of `second`, each given as its rows of sums.csv.

    Programs that share code are not independent, so whole families are drawn, the same for both.
    """
    columns = [metric, "distinct_rows" if metric == "distinct" else "rows"]
    sides = [side.groupby("family")[columns].sum() for side in (first, second)]
    sums = pd.concat(sides, axis=1).sort_index().fillna(0).to_numpy(dtype=float)
    value, low, high = _gap(sums.sum(axis=0)), np.nan, np.nan
    if len(sums) >= FEWEST_FAMILIES and np.isfinite(value):
        low, high = np.nanpercentile(_gap(_draws(len(sums)) @ sums), [2.5, 97.5])
    return Difference(float(value), low, high, len(sums))


def _gap(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return np.round(totals[..., 0] / totals[..., 1] - totals[..., 2] / totals[..., 3], 6)


@cache
def _draws(families: int) -> NDArray[np.int64]:
    """How often each resample holds each family. NumPy keeps RandomState's stream as it is."""
    return np.random.RandomState(SEED).multinomial(families, [1 / families] * families, RESAMPLES)
