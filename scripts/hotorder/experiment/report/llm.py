"""RQ3 and RQ4: a language model against every heuristic, on the rows that it answered."""

import pandas as pd

from hotorder.experiment.report.shapes import Results, pivot
from hotorder.experiment.report.table import Table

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
    sets = {"all": answers}
    if results.folder.name == "cbench":
        theirs = answers["program"].isin(results.published("programs")["program"])
        sets = {"thesis17": answers[theirs]} | ({} if theirs.all() else sets)
    scores = results.accuracy(f"{kind} and population == 'answered' and inputs == 'all'", source)
    shares = [_valid_shares(part).assign(programs=name) for name, part in sets.items()]
    rows = pd.concat([scores[scores["programs"].isin(sets)], *shares]).assign(model=results.model)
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
    shares = valid.groupby(["reference", "target"])["value"].mean().reset_index()
    return shares.assign(metric="valid", heuristic="llm")
