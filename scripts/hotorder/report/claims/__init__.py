"""A verdict on each claim of the thesis, computed from a run."""

import pandas as pd

from hotorder.report import intervals
from hotorder.report.claims.cells import ThesisCells
from hotorder.report.claims.thesis import T3, T4, TABLES, Claim, claims
from hotorder.report.results import Results
from hotorder.report.table import Table

VERDICTS = REPRODUCED, NOT_REPRODUCED, NOT_JUDGED = "reproduced", "not reproduced", "not judged"
NUMBERS = {
    "published": "published",
    "artifact_rerun": "rerun",
    "ours": "ours",
    "low": "low",
    "high": "high",
}
NOTE = (
    "A claim is reproduced if it holds in every cell, by the `thesis` metric. Its row shows the "
    "cell that fits it worst: `published` is from the thesis, `rerun` from running the authors' "
    "artifact again, and `ours` from this run. Where one heuristic beats another, the values are "
    f"its lead in points. {intervals.NOTE} docs/claims.md gives the reason for each tolerance."
)


def table(results: Results, replayed: bool) -> Table:
    """`replayed` says that the language model's answers are those that the authors recorded."""
    run, suite, model = ThesisCells(results), results.suite, results.model
    other_model = "" if replayed else "the model is another" if model else "no model was run"
    rows = []
    for claim in sorted(claims(), key=lambda claim: list(TABLES).index(claim.source)):
        obstacles = [run.other_programs, other_model if claim.source in (T3, T4) else ""]
        command = f"snakemake results/{suite}/tables/{TABLES[claim.source]}.md"
        keys = {"source": claim.source, "command": command, "claim": claim.text}
        rows.append(keys | judge(claim, run, list(filter(None, obstacles))))
    frame = pd.DataFrame(rows)
    note = f"Of {len(frame)} claims: {tally(frame)}. {NOTE}"
    return Table("The thesis's claims", note, frame, ["source", "command"])


def tally(rows: pd.DataFrame) -> str:
    return ", ".join(f"{(rows['verdict'] == verdict).sum()} {verdict}" for verdict in VERDICTS)


def judge(claim: Claim, run: ThesisCells, obstacles: list[str]) -> dict[str, object]:
    """`obstacles` are the ways in which the run is not the thesis's experiment."""
    cells = claim.check.cells(run).reindex(columns=[*NUMBERS, "margin"]).astype(float)
    worst = cells.sort_values("margin", kind="stable").iloc[0]
    holds, measured = (cells["margin"] >= 0).sum(), cells["margin"].count()
    if measured < len(cells) and (measured or not obstacles):
        obstacles = [*obstacles, f"the run measured {measured} of {len(cells)} cells"]
    verdict = NOT_JUDGED if obstacles else REPRODUCED if holds == len(cells) else NOT_REPRODUCED
    if unsure := ((cells["low"] <= 0) & (cells["high"] >= 0)).sum():
        obstacles = [*obstacles, f"the interval includes 0 in {unsure} of {len(cells)}"]
    return {
        "cell": worst.name,
        **{name: float(worst[column]) for column, name in NUMBERS.items()},
        "tolerance": claim.check.tolerance,
        "holds in": f"{holds} of {measured}" if measured else "",
        "verdict": verdict,
        "remark": "; ".join(obstacles),
    }
