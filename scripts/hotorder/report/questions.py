"""The tables of the thesis's research questions."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from hotorder.report.llm import against_model
from hotorder.report.results import ORDER, Results, beside, label, pivot
from hotorder.report.table import PUBLISHED, Table

SECTIONS = ["programs", "metric"]
METRIC_NOTE = (
    "Mean accuracy in percent over each function and input. `thesis` orders ties by name, as the "
    "thesis does; `distinct` counts only pairs of blocks whose true counts differ. `perfect` is "
    "the target's own profile on the training input."
)
FAR_OFF_NOTE = (
    "`far_off` is the percentage of a module's hot blocks whose count on the training input is off "
    "by more than twofold, so less is better."
)
REPAIR_NOTE = "The published cells were measured without repair, as the `-unrepaired` ones are."
TIME_NOTE = (
    "CPU seconds, reading included. `baseline` is `opt` reading the same modules as text. "
    "The thesis's times are from another machine."
)


def table(question: str, results: Results) -> Table:
    made = QUESTIONS[question](results)
    if results.read("accuracy").empty:
        return replace(made, note="No program was scored; programs.csv gives the reasons.")
    return made


def rq1(results: Results) -> Table:
    rows = results.accuracy(
        "reference == '' and population == 'all' and inputs == 'all'", "Table 5.1"
    )
    frame = pivot(rows, [*SECTIONS, "heuristic"], "target")
    return Table("RQ1: accuracy of prediction", METRIC_NOTE, frame, SECTIONS)


def rq2(results: Results) -> Table:
    cells = "reference != '' and target in @LEVELS and population == 'paired'"
    order = results.accuracy(f"{cells} and inputs == 'all'", "Table 5.2")
    counts = results.accuracy(f"{cells} and inputs == 'same'", "Table 5.2", ["far_off"])
    frame = pivot(pd.concat([order, counts]), [*SECTIONS, "reference", "heuristic"], "target")
    note = (
        f"{METRIC_NOTE} Functions that the reference lacks are left out. {FAR_OFF_NOTE} "
        f"{REPAIR_NOTE}"
    )
    return Table("RQ2: accuracy of projection", note, frame, SECTIONS)


def rq3(results: Results) -> Table:
    title = "RQ3: prediction by a language model"
    return against_model(results, title, METRIC_NOTE, "Table 5.3", projection=False)


def rq4(results: Results) -> Table:
    title = "RQ4: projection by a language model"
    note = f"{METRIC_NOTE} {REPAIR_NOTE}"
    return against_model(results, title, note, "Table 5.4", projection=True)


def rq5(results: Results) -> Table:
    query = "target not in @LEVELS and population == 'paired' and heuristic != 'perfect'"
    rows = results.accuracy(query, "Figure 5.1", ORDER["metric"])
    frame = pivot(rows, [*SECTIONS, "target"], "heuristic")
    note = (
        "Mean accuracy in percent across one pass, on the training input. "
        f"{FAR_OFF_NOTE} {REPAIR_NOTE}"
    )
    return Table(
        "RQ5: projection across single passes",
        note,
        frame.rename(columns={"target": "pass"}),
        SECTIONS,
    )


def rq6(results: Results) -> Table:
    seconds = results.in_sets(_seconds(results))
    cells = ["programs", "reference", "heuristic", "target"]
    totals = seconds.groupby(cells)["value"].sum().reset_index()
    rows = beside(totals, results.published("timing").drop(columns="source"))
    frame = pivot(rows, ["programs", "reference", "heuristic"], "target")
    note = f"{TIME_NOTE} Predictors have no reference."
    return Table("RQ6: running time", note, frame, ["programs"], digits=3)


def rq7(results: Results) -> Table:
    seconds = _seconds(results).query("reference == 'O0' and target == 'O3'")
    sizes = results.read("sizes").query("level == 'O3'").drop(columns="level")
    frame = sizes.merge(pivot(seconds, ["program"], "heuristic")) if len(seconds) else sizes
    if results.suite == "cbench":
        theirs = results.published("programs").set_index("program").convert_dtypes()
        for column in theirs.columns.map(label).intersection(frame.columns):
            values = frame["program"].map(theirs[column]).astype(theirs[column].dtype)
            frame.insert(list(frame).index(column) + 1, column + PUBLISHED, values)
        frame = frame.astype(object)
    note = f"{TIME_NOTE} Sizes are of the functions with a branch, at O3."
    return Table(
        "RQ7: running time from O0 to O3, by program", note, frame.infer_objects(), digits=3
    )


def _seconds(results: Results) -> pd.DataFrame:
    """The total time of each heuristic, with the baseline as one more."""
    timing = results.read("timing")
    baseline = timing.drop_duplicates(["program", "reference", "target"])
    return pd.concat(
        [
            timing.assign(value=timing["read_s"] + timing["estimate_s"]),
            baseline.assign(heuristic="baseline", value=baseline["baseline_s"]),
        ]
    )


QUESTIONS: dict[str, Callable[[Results], Table]] = {
    question.__name__: question for question in (rq1, rq2, rq3, rq4, rq5, rq6, rq7)
}
