"""The tables of the thesis's research questions."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from hotorder.report.llm import against_model
from hotorder.report.passes import EFFECTS_NOTE, pass_effects
from hotorder.report.results import (
    AS_PUBLISHED,
    ORDER,
    Results,
    beside,
    in_order,
    label,
    pivot,
    shown,
)
from hotorder.report.table import PUBLISHED, Table

SECTIONS = ["programs", "metric"]
METRIC_NOTE = (
    "Mean accuracy in percent over each function and input. `thesis` orders ties by name, as the "
    "thesis does; `distinct` counts only pairs of blocks whose true counts differ. `perfect` is "
    "the target's own profile on the training input."
)
FAR_OFF_NOTE = (
    "`far_off` is the percentage of a module's hot blocks whose count on the training input is off "
    "by more than twofold, so less is better. Its functions are all those that ran and have a "
    "branch."
)
ARTIFACT_NOTE = (
    "The `-artifact` projectors do what the authors' code does, so only they are comparable with "
    "the published values."
)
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
    rows = _projections(results, "level", "all", "Table 5.2")
    frame = pivot(rows, [*SECTIONS, "reference", "heuristic"], "target")
    note = (
        f"{METRIC_NOTE} Functions that the reference lacks are left out. {FAR_OFF_NOTE} "
        f"{ARTIFACT_NOTE}"
    )
    return Table("RQ2: accuracy of projection", note, frame, SECTIONS)


def rq3(results: Results) -> Table:
    title = "RQ3: prediction by a language model"
    return against_model(results, title, METRIC_NOTE, "Table 5.3", projection=False)


def rq4(results: Results) -> Table:
    title = "RQ4: projection by a language model"
    note = f"{METRIC_NOTE} {ARTIFACT_NOTE}"
    return against_model(results, title, note, "Table 5.4", projection=True)


def rq5(results: Results) -> Table:
    """Each pass has a row, even one that failed on every program."""
    rows = _projections(results, "not level and heuristic != 'perfect'", "same", "Figure 5.1")
    effects = pass_effects(results).merge(pd.DataFrame({"metric": ORDER["metric"]}), how="cross")
    index = [*SECTIONS, "target"]
    frame = effects[index]
    if len(rows):
        frame = frame.merge(pivot(rows, [*index, "functions"], "heuristic"), how="left")
        frame["functions"] = frame["functions"].fillna(0).astype(int)
    frame = in_order(frame.merge(effects), index).rename(columns={"target": "pass"})
    note = (
        "Mean accuracy in percent across one pass, on the training input, over that number of "
        f"`functions`. {EFFECTS_NOTE} {FAR_OFF_NOTE} {ARTIFACT_NOTE}"
    )
    return Table("RQ5: projection across single passes", note, frame, SECTIONS)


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
        theirs = theirs.rename(columns=AS_PUBLISHED)
        for column in theirs.columns.map(label).intersection(frame.columns):
            values = frame["program"].map(theirs[column]).astype(theirs[column].dtype)
            frame.insert(list(frame).index(column) + 1, column + PUBLISHED, values)
        frame = frame.astype(object)
    note = f"{TIME_NOTE} Sizes are of the functions with a branch, at O3."
    return Table(
        "RQ7: running time from O0 to O3, by program", note, frame.infer_objects(), digits=3
    )


def _projections(results: Results, targets: str, inputs: str, source: str) -> pd.DataFrame:
    """The orders of the paired functions, and `far_off`, which is of whole modules."""
    cells = f"reference != '' and {targets}"
    order = results.accuracy(f"{cells} and population == 'paired' and inputs == '{inputs}'", source)
    whole = f"{cells} and population == 'all' and inputs == 'same'"
    return pd.concat([order, results.accuracy(whole, source, ["far_off"])])


def _seconds(results: Results) -> pd.DataFrame:
    """The total time of each heuristic, with the baseline as one more."""
    timing = shown(results.read("timing"))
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
