"""The kinds of claim. A check gives a row a cell, with `published`, `ours` and `margin`.

The margin says how well the claim holds in our run. It is negative where the claim fails, and NaN
where the run did not measure the cell.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hotorder.report import intervals
from hotorder.report.claims.cells import BY_PROGRAM, ThesisCells

VALUES = ["published", "ours"]
LEAST = 1e-6
"""A tie is no lead."""

type Cells = Callable[[ThesisCells], pd.DataFrame]
type Subject = tuple[str, str]
"""A table of the thesis, and a heuristic in it."""


class Check(NamedTuple):
    tolerance: str
    cells: Cells


def values(source: str, subject: str, where: str = "") -> Cells:
    """The cells of one row of a table. `where` is a query of `reference` and `target`."""

    def chosen(run: ThesisCells) -> pd.DataFrame:
        cells = run.cells(source, subject)
        return cells.query(where) if where else cells

    return chosen


def bounded(cells: Cells, tolerance: str, margin: Callable[[pd.DataFrame], pd.Series]) -> Check:
    return Check(tolerance, lambda run: cells(run).assign(margin=margin))


def near(cells: Cells, points: float) -> Check:
    return bounded(cells, f"±{points}", lambda c: points - abs(c.ours - c.published))


def near_rerun(cells: Cells, points: float) -> Check:
    tolerance = f"±{points} of the rerun"
    return bounded(cells, tolerance, lambda c: points - abs(c.ours - c.artifact_rerun))


def no_worse(cells: Cells, points: float) -> Check:
    return bounded(cells, f"at most {points} below", lambda c: points + c.ours - c.published)


def no_slower(cells: Cells, factor: float) -> Check:
    return bounded(cells, f"at most {factor} times", lambda c: factor - c.ours / c.published)


def between(cells: Cells, low: float, high: float) -> Check:
    return bounded(cells, f"{low} to {high}", lambda c: np.minimum(c.ours - low, high - c.ours))


def at_most(cells: Cells, high: float) -> Check:
    return bounded(cells, f"at most {high}", lambda c: high - c.ours)


def above(cells: Cells, low: float) -> Check:
    return bounded(cells, f"above {low}", lambda c: c.ours - low - LEAST)


def ahead(first: Subject, second: Subject, where: str = "", pooled: bool = False) -> Check:
    """The lead of `first` in each cell, or over all cells if `pooled`, with its interval."""

    def leads(run: ThesisCells) -> pd.DataFrame:
        a, b = _facing(run, first, second, where)
        cells = _minus(a, b)
        groups = [([x], [y]) for x, y in zip(a.index, b.index, strict=True)]
        if pooled:
            cells = cells.mean(skipna=False).to_frame("mean").T
            groups = [(list(a.index), list(b.index))]
        ours, theirs = run.sums(*first), run.sums(*second)
        found = [
            intervals.difference(ours[ours.cell.isin(x)], theirs[theirs.cell.isin(y)], "thesis")
            for x, y in groups
        ]
        return cells.assign(low=[f.low for f in found], high=[f.high for f in found])

    return above(leads, 0)


def ratio(first: Subject, second: Subject) -> Cells:
    """How many times as long as `second` it takes `first`."""

    def ratios(run: ThesisCells) -> pd.DataFrame:
        a, b = _facing(run, first, second)
        return a[VALUES].div(b[VALUES].set_axis(a.index))

    return ratios


def places(heuristic: str, passes: list[str]) -> Cells:
    """Where `passes` stand among all, if the one that costs most accuracy is first."""

    def ranks(run: ThesisCells) -> pd.DataFrame:
        cells = run.cells("Figure 5.1", heuristic).set_index("target")[VALUES]
        complete = cells.loc[:, cells.notna().all()]
        return complete.rank(method="max").reindex(index=passes, columns=VALUES)

    return ranks


def share_above(cells: Cells, accuracy: float) -> Cells:
    """The percentage of the cells that reach `accuracy`."""

    def share(run: ThesisCells) -> pd.DataFrame:
        found = cells(run)[VALUES]
        reached = (100.0 * (found >= accuracy)).where(found.notna())
        return reached.mean(skipna=False).to_frame("percent of the passes").T

    return share


def steeper(first: str, second: str) -> Cells:
    """By how much the exponent k in time = c * blocks ** k is larger for `first`."""

    def exponents(run: ThesisCells) -> pd.DataFrame:
        blocks, a, b = (run.cells(BY_PROGRAM, name)[VALUES] for name in ("blocks", first, second))
        x, y = (frame.astype(float).transform("log") for frame in (blocks, a / b))
        x -= x.mean()
        return ((x * y).sum(skipna=False) / (x * x).sum()).to_frame("exponent").T

    return exponents


def _facing(
    run: ThesisCells, first: Subject, second: Subject, where: str = ""
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells of both, row against row. A predictor faces each projection onto its level."""
    a, b = run.cells(*first), run.cells(*second)
    if (a["reference"] == "").all() and (b["reference"] != "").all():
        b, a = _facing(run, second, first, where)
        return a, b
    a = a.query(where) if where else a
    return a, b.loc[a["target"] if (b["reference"] == "").all() else a.index]


def _minus(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """Named after the projector's cells, if one side is a predictor."""
    named = a if (a["reference"] != "").all() else b
    return pd.DataFrame(a[VALUES].to_numpy() - b[VALUES].to_numpy(), named.index, VALUES)
