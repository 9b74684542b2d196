"""The summary files of a run, and their rows rearranged as the thesis's tables have them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hotorder.experiment.csv_files import read_csv
from hotorder.experiment.program_sets import by_program_set
from hotorder.llvm.build import LEVELS
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS
from hotorder.report.table import FUNCTIONS, PUBLISHED

METHODS = PREDICTORS | PROJECTORS
ORDERINGS = ("thesis", "distinct")
"""The metrics of block order that tables show."""
ORDER = {
    "programs": ["thesis17", "all"],
    "metric": [*ORDERINGS, "far_off"],
    "heuristic": [*METHODS, "llm", "perfect"],
    "reference": ["", *LEVELS],
    "target": [*LEVELS],
}
AS_PUBLISHED = {"hash": "hash-artifact", "histogram": "histogram-artifact"}
"""For each projector of the thesis, the one of ours that does what its authors' code does."""


@dataclass(frozen=True)
class Results:
    """The summary files of one suite, and the thesis's figures."""

    suite: str
    files: Mapping[str, Path]
    """A rule's inputs. `timing` is our timing.csv, and `published_timing` that of the thesis."""
    model: str = ""
    """The language model that was run, if any."""

    def read(self, name: str) -> pd.DataFrame:
        return read_csv(self.files[name])

    def published(self, name: str) -> pd.DataFrame:
        return self.read(f"published_{name}")

    def in_sets(self, rows: pd.DataFrame) -> pd.DataFrame:
        return by_program_set(rows, self.suite, self.files["published_programs"])

    def accuracy(self, query: str, source: str, metrics: Sequence[str] = ORDERINGS) -> pd.DataFrame:
        """The rows that fit `query`, one a metric, with the value that `source` gives for each.

        `query` may ask whether a target is a `level`. Only levels are scored on all inputs.
        """
        rows = self.read("accuracy")
        rows["level"] = rows["target"].isin(rows.query("inputs == 'all'")["target"])
        keys = ["programs", "heuristic", "reference", "target", "functions"]
        rows = shown(rows.query(query)).melt(keys, list(metrics), var_name="metric")
        theirs = self.published("accuracy").query("source == @source").assign(metric="thesis")
        return beside(rows, theirs[["heuristic", "reference", "target", "metric", "published"]])


def shown(rows: pd.DataFrame) -> pd.DataFrame:
    """Leave out a projector's `-unrepaired` form where the projector itself is there."""
    return rows[~rows["heuristic"].isin({f"{name}-unrepaired" for name in rows["heuristic"]})]


def beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Add the column `published`, to the rows that measure what the thesis measured."""
    theirs = theirs.assign(heuristic=theirs["heuristic"].replace(AS_PUBLISHED), programs="thesis17")
    return ours.merge(theirs, how="left")


def pivot(rows: pd.DataFrame, index: Sequence[str], across: str) -> pd.DataFrame:
    """One column for each value of `across`, followed by the published one where there is any.

    If the rows have `functions` and that is no part of `index`, those of each column come last.
    """
    if rows.empty:
        return pd.DataFrame()
    rows = in_order(rows, [*index, across])
    order = in_order(rows, [across])[across].unique()
    rows = rows.assign(heuristic=rows["heuristic"].map(label))
    table = rows[list(index)].drop_duplicates()
    for column in map(label, order):
        cells = rows[rows[across] == column]
        for field, suffix in {"value": "", "published": PUBLISHED, "functions": FUNCTIONS}.items():
            if field in cells and field not in index and cells[field].notna().any():
                values = cells[[*index, field]].rename(columns={field: column + suffix})
                table = table.merge(values, how="left")
    counts = [column for column in table.columns if column.endswith(FUNCTIONS)]
    return table.drop(columns=counts).join(table[counts].astype("Int64"))


def label(name: str) -> str:
    return f"{name} (ours)" if name in METHODS and METHODS[name].ours else name


def in_order(rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Names that `ORDER` lacks, such as a user's own levels, follow the others by alphabet."""

    def ranks(column: pd.Series) -> pd.Series:
        known = ORDER.get(str(column.name), [])
        order = [*known, *sorted(set(column) - set(known))]
        return column.map(order.index)

    return rows.sort_values(list(columns), key=ranks)
