"""Each heuristic against the thesis's best of its kind, with a confidence interval."""

from pathlib import Path

import pandas as pd

from hotorder.experiment.report import intervals
from hotorder.experiment.report.shapes import METHODS, ORDERINGS, Results, label
from hotorder.experiment.report.table import Table

NOTE = (
    "Points of accuracy by which each predictor is ahead of `llvm` and each projector of "
    f"`histogram`, in the cells of RQ1 and RQ2. {intervals.NOTE}"
)
SECTIONS = ["programs", "metric", "against"]


def table(suite: str, published: list[Path], csv: Path, markdown: Path, latex: Path) -> None:
    results = Results(csv.parents[1], published[0].parent)
    sums = results.read("sums").query("population == 'paired' and inputs == 'all'")
    sets = {"all": sums}
    if suite == "cbench":
        theirs = sums["program"].isin(results.published("programs")["program"])
        sets = {"thesis17": sums[theirs]} | sets
    frame = pd.DataFrame(
        {"programs": programs, "metric": metric, **row}
        for programs, chosen in sets.items()
        for metric in ORDERINGS
        for row in _rows(chosen, metric)
    )
    Table("Differences between heuristics", NOTE, frame, SECTIONS).write(
        suite, csv, markdown, latex
    )


def _rows(sums: pd.DataFrame, metric: str) -> list[dict[str, object]]:
    cells = dict(list(sums.groupby(["heuristic", "reference", "target"])))
    rows = []
    for reference in sorted(set(sums["reference"])):
        best = "histogram" if reference else "llvm"
        for heuristic in (name for name in METHODS if name != best):
            for target in sorted(set(sums["target"])):
                if all((name, reference, target) in cells for name in (heuristic, best)):
                    sides = (cells[name, reference, target] for name in (heuristic, best))
                    found = intervals.difference(next(sides), next(sides), metric)
                    against = f"{best} from {reference}" if reference else best
                    keys = {"against": against, "heuristic": label(heuristic), "target": target}
                    rows.append(keys | found._asdict())
    return rows
