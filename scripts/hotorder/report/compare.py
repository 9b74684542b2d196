"""Two runs of one suite, cell by cell, with an interval for each difference."""

import zlib
from collections.abc import Collection

import pandas as pd

from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Cell
from hotorder.experiment.cells import describe
from hotorder.experiment.finished import FinishedRun
from hotorder.report import intervals
from hotorder.report.results import ORDERINGS, in_order, label, shown
from hotorder.report.table import Table

CELL = ["reference", "heuristic", "target"]
GROUPS = 256
"""Functions are resampled in at most so many groups, which bounds the time and the memory."""


def table(baseline: FinishedRun, other: FinishedRun) -> Table:
    runs = baseline, other
    programs = set(baseline.sums["program"]) & set(other.sums["program"])
    sums = [_cells(run.sums[run.sums["program"].isin(programs)]) for run in runs]
    families = sums[0]["family"].nunique()
    by_family = families >= intervals.FEWEST_FAMILIES
    units = sums if by_family else [_by_function(run, programs) for run in runs]
    first, second = map(_by_cell, units)
    functions = [each.groupby(CELL)["functions"].sum().to_dict() for each in sums]
    both = pd.DataFrame([*first.keys() & second.keys()], columns=CELL).query(
        "heuristic != 'perfect'"
    )
    shared = [tuple(cell) for cell in in_order(shown(both), CELL).to_numpy()]
    if not shared:
        raise HotorderError("the two runs have no heuristic and program in common")
    frame = pd.DataFrame(
        {
            "metric": metric,
            "reference": cell[0] or "none",
            "heuristic": label(cell[1]),
            "target": cell[2],
            "baseline": intervals.mean(first[cell], metric),
            "other": intervals.mean(second[cell], metric),
            **intervals.difference(second[cell], first[cell], metric)._asdict(),
            "baseline functions": functions[0][cell],
            "other functions": functions[1][cell],
        }
        for metric in reversed(ORDERINGS)
        for cell in shared
    ).drop(columns="families")
    few = "functions, as there are few program families, so it holds for these programs alone"
    note = (
        f"Mean accuracy in percent over the programs that both runs have ({len(programs)}). "
        f"`baseline` is {_about(baseline)}, and `other` is {_about(other)}. `difference` is "
        "`other` less `baseline`. `low` and `high` bound a 95% interval, from "
        f"{intervals.RESAMPLES:,} bootstrap resamples of "
        f"{f'the {families} program families' if by_family else few}."
    )
    title = f"{other.folder.name} against {baseline.folder.name}"
    return Table(title, note, frame, ["metric", "reference"])


def summary(frame: pd.DataFrame) -> str:
    """In how many cells the interval leaves out 0, and the largest such difference."""
    cells = frame.query("metric == 'distinct'")
    clear = cells.query("low > 0 or high < 0")
    said = f"`distinct` differs beyond its interval in {len(clear)} of {len(cells)} cells"
    if clear.empty:
        return said
    most = clear.iloc[clear["difference"].abs().argmax()]
    cell = Cell(most["reference"].replace("none", ""), most["target"])
    return (
        f"{said}, most for {most['heuristic']} {describe(cell)}: "
        f"{most['difference']:+.2f} ({most['low']:+.2f} to {most['high']:+.2f})"
    )


def _cells(sums: pd.DataFrame) -> pd.DataFrame:
    """The sums behind RQ1, RQ2 and RQ5: all inputs of a level, and the one input of a pass."""
    paired = sums.query("population == 'paired'")
    return paired.sort_values("inputs", kind="stable").drop_duplicates([*CELL, "program"])


def _by_cell(sums: pd.DataFrame) -> dict[tuple[str, ...], pd.DataFrame]:
    return {tuple(map(str, cell)): rows for cell, rows in sums.groupby(CELL, observed=True)}


def _by_function(run: FinishedRun, programs: Collection[str]) -> pd.DataFrame:
    """The same sums with groups of functions as families. A name has one group in any run."""
    sums = []
    for rows in run.rows(("heuristic", "!=", "llm")):
        if len(rows) and (program := rows["program"].iloc[0]) in programs:
            groups = {f: zlib.crc32(f"{program} {f}".encode()) for f in rows["function"].unique()}
            family = rows["function"].astype(str).map(groups) % GROUPS
            grouped = rows.assign(family=family).groupby([*CELL, "family"], observed=True)
            counted = {"rows": grouped.size(), "distinct_rows": grouped["distinct"].count()}
            sums.append(grouped[list(ORDERINGS)].sum().assign(**counted).reset_index())
    return pd.concat(sums) if sums else run.sums[:0]


def _about(run: FinishedRun) -> str:
    return f"the run {run.folder.name}, with LLVM {run.record['llvm']}"
