"""The table that goes from the artifact's projectors to ours, one change at a time."""

import pandas as pd

from hotorder.experiment.studies.steps import CELL
from hotorder.project.steps import STEPS
from hotorder.report.results import ORDERINGS, Results
from hotorder.report.table import PUBLISHED, Table

TITLE = "From the artifact's projectors to ours"
NOTE = (
    f"Accuracy from {CELL.reference} to {CELL.target}, as in RQ2. Each row adds one change to the "
    "row above. The first is the `-artifact` heuristic, and the last is `hash` or `histogram`. "
    "A share is a step's gain as a percentage of the gain from the first row to the last. It "
    "depends on the order of the steps, and is negative for a step that goes the other way."
)
NOTHING = (
    "There are no rows: `heuristics` selects neither Hash nor Histogram, or no function with a "
    f"branch ran at both {CELL.reference} and {CELL.target}."
)


def table(results: Results, rows: pd.DataFrame) -> Table:
    """`rows` are those of `score_steps`, with the program of each."""
    if rows.empty:
        return Table(TITLE, NOTHING, pd.DataFrame())
    theirs = results.published("accuracy").query("source == 'Table 5.2'")
    published = theirs.set_index(["heuristic", "reference", "target"])["published"]
    parts = []
    for programs, chosen in results.in_sets(rows).groupby("programs", sort=False):
        for projector in STEPS:
            if (part := _steps(chosen, projector)) is not None:
                if programs == "thesis17":
                    part.loc[0, f"thesis{PUBLISHED}"] = published[projector, *CELL]
                parts.append(part.assign(programs=programs, projector=projector))
    sections = ["programs", "projector"]
    return Table(TITLE, NOTE, pd.concat(parts).set_index(sections).reset_index(), sections)


def _steps(rows: pd.DataFrame, projector: str) -> pd.DataFrame | None:
    steps = STEPS[projector]
    scored = [rows[rows["heuristic"] == f"{projector}: {step.name}"] for step in steps]
    if scored[0].empty:
        return None
    frame = pd.DataFrame([(step.name, step.change) for step in steps], columns=["step", "change"])
    frame["functions"] = [len(each[["program", "function"]].drop_duplicates()) for each in scored]
    for metric in ORDERINGS:
        frame[metric] = accuracy = pd.Series([each[metric].mean() for each in scored]).round(9)
        gain = accuracy.iloc[-1] - accuracy.iloc[0]
        frame[f"share of {metric}"] = 100 * accuracy.diff() / (gain or float("nan"))
    return frame
