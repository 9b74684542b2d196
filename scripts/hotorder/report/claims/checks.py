"""What a claim is about, and how far it may be off.

`Cells` gives a row a cell, with the `published` value, that of the `rerun` of the authors'
artifact, and `ours`. A value that was not measured is NaN.
"""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import pandas as pd

from hotorder.report import intervals
from hotorder.report.claims.cells import BY_PROGRAM, ThesisCells

VALUES = ["published", "rerun", "ours"]
LEAST = 1e-6
"""A tie is not above."""

type Cells = Callable[[ThesisCells], pd.DataFrame]
type Subject = tuple[str, str]
"""A table of the thesis, and a heuristic in it."""


class Check(NamedTuple):
    """Each value is to lie within the bounds that the thesis states, and near an expected one."""

    cells: Cells
    within: float = inf
    percent: bool = False
    """Whether `within` is a percentage of the expected value."""
    above: float = -inf
    at_most: float = inf

    @property
    def tolerance(self) -> str:
        parts = {
            f"above {self.above}": self.above,
            f"at most {self.at_most}": self.at_most,
            f"±{self.within}{'%' * self.percent}": self.within,
        }
        return ", ".join(text for text, number in parts.items() if abs(number) < inf)

    def margin(self, value: pd.Series, expected: pd.Series) -> pd.Series:
        """How well the check holds in each cell. It is negative where it fails."""
        gap = (value - expected).abs() * (100 / expected.abs() if self.percent else 1)
        margins = [value - self.above - LEAST, self.at_most - value, self.within - gap]
        return pd.concat(margins, axis=1).min(axis=1, skipna=False)


def values(source: str, subject: str, where: str = "") -> Cells:
    """The cells of one row of a table. `where` is a query of `reference` and `target`."""

    def chosen(run: ThesisCells) -> pd.DataFrame:
        cells = run.cells(source, subject)
        return cells.query(where) if where else cells

    return chosen


def functions(source: str, heuristic: str, stated: int) -> Cells:
    """How many functions each cell rests on, where the thesis has `stated` one number for all."""

    def counted(run: ThesisCells) -> pd.DataFrame:
        rerun = run.cells(source, heuristic)["rerun_functions"]
        ours = run.sums(source, heuristic).groupby("cell")["functions"].sum()
        return rerun.to_frame("rerun").assign(published=stated, ours=ours)

    return counted


def lead(first: Subject, second: Subject, where: str = "", pooled: bool = False) -> Cells:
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

    return leads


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
    """By how much the `exponent` is larger for `first`."""
    return lambda run: (exponent(run, first) - exponent(run, second)).to_frame("exponent").T


def exponent(run: ThesisCells, heuristic: str) -> pd.Series:
    """The k of a fit of time = c * blocks ** k over the programs, for each of `VALUES`."""
    sides = (run.cells(BY_PROGRAM, name)[VALUES] for name in ("blocks", heuristic))
    x, y = (frame.astype(float).transform("log") for frame in sides)
    x -= x.mean()
    return (x * y).sum(skipna=False) / (x * x).sum()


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
