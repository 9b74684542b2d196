"""Each heuristic against the thesis's best of its kind, with a confidence interval."""

import pandas as pd

from hotorder.report import intervals
from hotorder.report.results import METHODS, ORDERINGS, Results, in_order, label, shown
from hotorder.report.table import Table

NOTE = (
    "Points of accuracy by which each predictor is ahead of `llvm` and each projector of "
    f"`histogram`, in the cells of RQ1 and RQ2. {intervals.NOTE}"
)
SECTIONS = ["programs", "metric", "against"]


def table(results: Results) -> Table:
    sums = results.in_sets(shown(results.read("sums")))
    sums = sums.query("population == 'paired' and inputs == 'all'")
    frame = pd.DataFrame(
        {"programs": programs, "metric": metric, **row}
        for programs, chosen in sums.groupby("programs", sort=False)
        for metric in ORDERINGS
        for row in _rows(chosen, metric)
    )
    return Table("Differences between heuristics", NOTE, frame, SECTIONS)


def _rows(sums: pd.DataFrame, metric: str) -> list[dict[str, object]]:
    cells = dict(list(sums.groupby(["heuristic", "reference", "target"])))
    targets, rows = in_order(sums, ["target"])["target"].unique(), []
    for reference in sorted(set(sums["reference"])):
        best = "histogram" if reference else "llvm"
        for heuristic in (name for name in METHODS if name != best):
            for target in targets:
                if all((name, reference, target) in cells for name in (heuristic, best)):
                    sides = (cells[name, reference, target] for name in (heuristic, best))
                    found = intervals.difference(next(sides), next(sides), metric)
                    against = f"{best} from {reference}" if reference else best
                    keys = {"against": against, "heuristic": label(heuristic), "target": target}
                    functions = int(cells[heuristic, reference, target]["functions"].sum())
                    rows.append(keys | found._asdict() | {"functions": functions})
    return rows
