"""The cells of each of the thesis's tables, as published and as this run measured them."""

from functools import cached_property

import pandas as pd

from hotorder.report.results import Results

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


class ThesisCells:
    """On cBench the cells are over the thesis's programs, and on another suite over all."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._theirs = results.published("programs").set_index("program")
        self._published = pd.concat(map(results.published, ("accuracy", "timing")))
        self._on_cbench = results.suite == "cbench"

    @cached_property
    def other_programs(self) -> str:
        """How the programs of this run differ from those of the thesis, if they do."""
        if not self._on_cbench:
            return "the suite is not cBench"
        scored = len(self._read("programs").query("status == 'ok'"))
        return "" if scored == len(self._theirs) else f"{scored} of the thesis's 17 programs ran"

    def cells(self, source: str, subject: str) -> pd.DataFrame:
        """`published` and `ours` by cell, for a heuristic or one of `SIZES`. NaN if not run.

        A published cell stands for a projector with and without repair alike.
        """
        name = subject.removesuffix("-unrepaired")
        if source == BY_PROGRAM:
            cells = self._theirs[name].to_frame("published")
        else:
            cells = self._published.query("source == @source and heuristic == @name")
            cells = cells.set_index(_cell(cells))
        return cells.assign(ours=self._measured(source, subject).reindex(cells.index))

    def sums(self, source: str, heuristic: str) -> pd.DataFrame:
        """What each program adds to each cell of accuracy."""
        population, inputs = SCORED[source]
        sums = self._sums[self._sums["heuristic"] == heuristic]
        return sums[(sums["population"] == population) & (sums["inputs"] == inputs)]

    def _measured(self, source: str, subject: str) -> pd.Series:
        if source in SCORED:
            totals = self.sums(source, subject).groupby("cell")[["thesis", "rows"]].sum()
            return (totals["thesis"] / totals["rows"]).astype(float).round(6)
        if subject in SIZES:
            return self._read("sizes").query("level == 'O3'").set_index("program")[subject]
        timing = self._read("timing").query("heuristic == @subject")
        if source == BY_PROGRAM:
            timing = timing.query("reference == 'O0' and target == 'O3'")
        seconds = (timing["read_s"] + timing["estimate_s"]).astype(float)
        return seconds.groupby(timing["program"] if source == BY_PROGRAM else _cell(timing)).sum()

    @cached_property
    def _sums(self) -> pd.DataFrame:
        return self._read("sums").assign(cell=_cell)

    def _read(self, name: str) -> pd.DataFrame:
        rows = self._results.in_sets(self._results.read(name))
        return rows[rows["programs"] == ("thesis17" if self._on_cbench else "all")]


def _cell(rows: pd.DataFrame) -> pd.Series:
    """`O3` for a predictor, and `O0 to O3` or `O0 to gvn` for a projector."""
    pairs = zip(rows["reference"], rows["target"], strict=True)
    names = [f"{reference} to {target}" if reference else target for reference, target in pairs]
    return pd.Series(names, rows.index, dtype=str)
