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
from hotorder.report.table import PUBLISHED

METHODS = PREDICTORS | PROJECTORS
ORDERINGS = ("thesis", "distinct")
"""The metrics of block order that tables show."""
ORDER = {
    "programs": ["thesis17", "all"],
    "metric": [*ORDERINGS, "far_off"],
    "heuristic": [*METHODS, "llm", "perfect"],
}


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
        """The rows that fit `query`, one a metric, with the value that `source` gives for each."""
        rows = self.read("accuracy").query(query, local_dict={"LEVELS": list(LEVELS)})
        keys = ["programs", "heuristic", "reference", "target", "functions"]
        rows = rows.melt(keys, list(metrics), var_name="metric")
        theirs = self.published("accuracy").query("source == @source").assign(metric="thesis")
        return beside(rows, theirs.drop(columns=["source", "artifact_rerun"]))


def beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Add the column `published`. A projector's `-unrepaired` row gets the same value."""
    unrepaired = theirs.assign(heuristic=theirs["heuristic"] + "-unrepaired")
    return ours.merge(pd.concat([theirs, unrepaired]).assign(programs="thesis17"), how="left")


def pivot(rows: pd.DataFrame, index: Sequence[str], across: str) -> pd.DataFrame:
    """One column for each value of `across`, followed by the published one where there is any."""
    if rows.empty:
        return pd.DataFrame()
    rows = rows.sort_values([*index, across], key=_in_order)
    order = rows.sort_values(across, key=_in_order)[across].unique()
    rows = rows.assign(heuristic=rows["heuristic"].map(label))
    table = rows[list(index)].drop_duplicates()
    for column in map(label, order):
        cells = rows[rows[across] == column]
        for field, name in (("value", column), ("published", column + PUBLISHED)):
            if field in cells and cells[field].notna().any():
                table = table.merge(
                    cells[[*index, field]].rename(columns={field: name}), how="left"
                )
    return table


def label(name: str) -> str:
    return f"{name} (ours)" if name in METHODS and METHODS[name].ours else name


def _in_order(column: pd.Series) -> pd.Series:
    order = ORDER.get(str(column.name))
    return column.map(lambda name: [*order, name].index(name)) if order else column
