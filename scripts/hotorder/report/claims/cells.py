"""The cells of each of the thesis's tables, as published and as this run measured them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from hotorder.experiment.csv_files import by_program
from hotorder.report.results import AS_PUBLISHED, Results

SCORED = {
    "Table 5.1": ("all", "all"),
    "Table 5.2": ("paired", "all"),
    "Table 5.3": ("answered", "all"),
    "Table 5.4": ("answered", "all"),
    "Figure 5.1": ("paired", "same"),
}
"""The population and the inputs that each table of accuracy is over."""
BY_PROGRAM = "Table 5.7"
SIZES = ("functions", "blocks")
IN_THESIS = {artifact: name for name, artifact in AS_PUBLISHED.items()}
RERUN = {"thesis": "artifact_rerun", "ties_free": "rerun_ties_free"}
"""The column of config/published/accuracy.csv that has the rerun by each metric."""


@dataclass(frozen=True)
class ThesisCells:
    """On cBench the cells are over the thesis's programs, and on another suite over all.

    Verdicts go by the defaults. The cause of one is measured by changing a field.
    """

    results: Results
    row_files: Sequence[Path]
    described: bool = False
    """Whether `hash` and `histogram` stand in for their `-artifact` versions."""
    unscored: bool = True
    """Whether the functions count that the rerun appears not to score."""
    metric: str = "thesis"
    seconds: tuple[str, ...] = ("read_s", "estimate_s")

    @cached_property
    def as_described(self) -> ThesisCells:
        return replace(self, described=True)

    @cached_property
    def without_unscored(self) -> ThesisCells:
        return replace(self, unscored=False)

    @cached_property
    def other_programs(self) -> str:
        """How the programs of this run differ from those of the thesis, if they do."""
        if self.results.suite != "cbench":
            return "the suite is not cBench"
        scored = len(self._read("programs").query("status == 'ok'"))
        return "" if scored == len(self._theirs) else f"{scored} of the thesis's 17 programs ran"

    def cells(self, source: str, subject: str) -> pd.DataFrame:
        """`published`, `rerun` and `ours` by cell, for a heuristic or one of `SIZES`.

        What was not run is NaN. A projector and its `-artifact` version face the same values.
        """
        name = IN_THESIS.get(subject, subject)
        if source == BY_PROGRAM:
            cells = self._theirs[name].to_frame("published").assign(rerun=float("nan"))
        else:
            cells = self._published
            cells = cells[(cells["source"] == source) & (cells["heuristic"] == name)]
        return cells.assign(ours=self._measured(source, subject).reindex(cells.index))

    def sums(self, source: str, heuristic: str) -> pd.DataFrame:
        """What each program adds to each cell of accuracy."""
        population, inputs = SCORED[source]
        sums = self._sums[self._sums["heuristic"] == self._name(heuristic)]
        return sums[(sums["population"] == population) & (sums["inputs"] == inputs)]

    def rows(self, source: str, heuristic: str) -> pd.DataFrame:
        """The scored rows behind those sums."""
        population, inputs = SCORED[source]
        rows = self._rows[self._rows["heuristic"] == self._name(heuristic)]
        rows = rows if population == "all" else rows[rows[population]]
        return (rows if inputs == "all" else rows[rows["training"]]).assign(cell=_cell)

    def _measured(self, source: str, subject: str) -> pd.Series:
        if source in SCORED and not self.unscored:
            marked = self.results.published("unscored").assign(unscored=True)
            rows = self.rows(source, subject).merge(marked, how="left")
            return rows[rows["unscored"].isna()].groupby("cell")[self.metric].mean()
        if source in SCORED:
            totals = self.sums(source, subject).groupby("cell")[[self.metric, "rows"]].sum()
            return (totals[self.metric] / totals["rows"]).astype(float).round(6)
        if subject in SIZES:
            return self._read("sizes").query("level == 'O3'").set_index("program")[subject]
        timing = self._timing[self._timing["heuristic"] == self._name(subject)]
        if source == BY_PROGRAM:
            timing = timing.query("reference == 'O0' and target == 'O3'")
        seconds = timing[list(self.seconds)].astype(float).sum(axis=1)
        return seconds.groupby(timing["program"] if source == BY_PROGRAM else _cell(timing)).sum()

    def _name(self, heuristic: str) -> str:
        return IN_THESIS.get(heuristic, heuristic) if self.described else heuristic

    @cached_property
    def _theirs(self) -> pd.DataFrame:
        return self.results.published("programs").set_index("program")

    @cached_property
    def _published(self) -> pd.DataFrame:
        cells = pd.concat(map(self.results.published, ("accuracy", "timing")), ignore_index=True)
        return cells.set_index(_cell(cells)).rename(columns={RERUN[self.metric]: "rerun"})

    @cached_property
    def _sums(self) -> pd.DataFrame:
        return self._read("sums").assign(cell=_cell)

    @cached_property
    def _timing(self) -> pd.DataFrame:
        return self._read("timing")

    @cached_property
    def _rows(self) -> pd.DataFrame:
        """Read only for a claim that was judged, so the programs are the thesis's."""
        return by_program([path for path in self.row_files if path.stem in self._theirs.index])

    def _read(self, name: str) -> pd.DataFrame:
        rows = self.results.in_sets(self.results.read(name))
        return rows[rows["programs"] == ("thesis17" if self.results.suite == "cbench" else "all")]


def _cell(rows: pd.DataFrame) -> pd.Series:
    """`O3` for a predictor, and `O0 to O3` or `O0 to gvn` for a projector."""
    pairs = zip(rows["reference"], rows["target"], strict=True)
    names = [f"{reference} to {target}" if reference else target for reference, target in pairs]
    return pd.Series(names, rows.index, dtype=str)
