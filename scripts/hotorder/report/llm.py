"""RQ3 and RQ4: a language model against every heuristic, on the rows that it answered."""

import pandas as pd

from hotorder.report.results import Results, pivot
from hotorder.report.table import Table

NO_MODEL = (
    "No model was run, so there are no figures. To ask one, set `llm.endpoint` and `llm.model` in "
    "config/config.yaml. To replay the thesis's GPT-4o answers on cBench, run `snakemake "
    "fetch_recorded` and set `llm.recorded` to resources/recorded. See docs/llm.md."
)


def against_model(results: Results, title: str, note: str, source: str, projection: bool) -> Table:
    """The table of predictors or of projectors. `source` is the thesis's table of the same."""
    if not results.model:
        return Table(title, NO_MODEL, pd.DataFrame())
    kind = "reference != ''" if projection else "reference == ''"
    answers = results.read("llm_answers").query(kind)
    sets = results.in_sets(answers)
    if (sets["programs"] == "thesis17").sum() == len(answers):  # so `all` would repeat them
        sets = sets.query("programs == 'thesis17'")
    scores = results.accuracy(f"{kind} and population == 'answered' and inputs == 'all'", source)
    scores = scores[scores["programs"].isin(sets["programs"])]
    rows = pd.concat([scores, _valid_shares(sets)]).assign(model=results.model)
    sections = ["model", "programs", "metric"]
    index = [*sections, "reference", "heuristic"] if projection else [*sections, "heuristic"]
    tally = [f"{n:,} `{status}`" for status, n in answers.groupby("status").size().items()]
    note += (
        " Every heuristic is scored on just the functions for which the model's answer is valid, "
        "and `valid` is their share in percent of those that could be scored. "
        f"`llm_answers.csv` lists the answers: {', '.join(tally) or 'there are none'}."
    )
    return Table(title, note, pivot(rows, index, "target"), sections)


def _valid_shares(answers: pd.DataFrame) -> pd.DataFrame:
    valid = answers.assign(value=100.0 * (answers["status"] == "valid"))
    cells = valid.groupby(["programs", "reference", "target"])["value"]
    return (
        cells.agg(value="mean", functions="size")
        .reset_index()
        .assign(metric="valid", heuristic="llm")
    )
