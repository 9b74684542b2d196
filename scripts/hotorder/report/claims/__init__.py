"""A verdict on each claim of the thesis, computed from a run."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hotorder.report import intervals
from hotorder.report.claims.cells import ThesisCells
from hotorder.report.claims.checks import VALUES
from hotorder.report.claims.thesis import T3, T4, TABLES, Claim, Footing, claims
from hotorder.report.results import Results
from hotorder.report.table import Table

VERDICTS = REPRODUCED, BETTER, RERUN_DIFFERS, MACHINE, NOT_REPRODUCED, NOT_JUDGED = (
    "reproduced",
    "better than published",
    "printed value differs from the authors' own rerun",
    "depends on the machine",
    "not reproduced",
    "not judged",
)
NUMBERS = [*VALUES, "low", "high"]
NOTE = (
    "A claim is reproduced if it holds in every cell, like for like and by the `thesis` metric, "
    "and ours is neither too far above nor below the published value. Hash and Histogram are the "
    "`-artifact` heuristics. A row shows the cell that fits its claim worst: `published` is from "
    "the thesis, `rerun` from running the authors' artifact again, and `ours` from this run. Where "
    f"one heuristic beats another, the values are its lead in points. {intervals.NOTE} "
    "docs/claims.md explains each verdict and tolerance."
)


def table(results: Results, row_files: Sequence[Path], replayed: bool) -> Table:
    """`replayed` says that the language model's answers are those that the authors recorded."""
    run, model = ThesisCells(results, row_files), results.model
    tables = results.files["sums"].with_name("tables")
    other_model = "" if replayed else "the model is another" if model else "no model was run"
    rows = []
    for claim in sorted(claims(), key=lambda claim: list(TABLES).index(claim.source)):
        obstacles = [run.other_programs, other_model if claim.source in (T3, T4) else ""]
        command = f"snakemake {tables / TABLES[claim.source]}.md"
        keys = {"source": claim.source, "command": command, "claim": claim.text}
        rows.append(keys | judge(claim, run, list(filter(None, obstacles))))
    frame = pd.DataFrame(rows)
    note = f"Of {len(frame)} claims: {tally(frame)}. {NOTE}"
    return Table("The thesis's claims", note, frame, ["source", "command"])


def tally(rows: pd.DataFrame) -> str:
    """How many claims have each verdict, if any has.

    >>> tally(pd.DataFrame({"verdict": [MACHINE, REPRODUCED, MACHINE]}))
    '1 reproduced, 2 depends on the machine'
    """
    counts = rows["verdict"].value_counts()
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if verdict in counts)


def judge(claim: Claim, run: ThesisCells, obstacles: list[str]) -> dict[str, object]:
    """`obstacles` are the ways in which the run is not the thesis's experiment."""
    check, tolerance = claim.check, claim.check.tolerance
    cells = check.cells(run).reindex(columns=NUMBERS).astype(float)
    margin = check.margin(cells["ours"], cells["published"])
    if claim.footing is Footing.OTHER_METHOD:
        margin = check.within + cells["ours"] - cells["published"]
        tolerance = f"at most {check.within} below"
    worst, measured = str(margin.sort_values(kind="stable").index[0]), margin.count()
    if measured < len(cells) and (measured or not obstacles):
        obstacles = [*obstacles, f"the run measured {measured} of {len(cells)} cells"]

    verdict, cause, remarks = NOT_JUDGED, "", obstacles
    if not obstacles:
        verdict, cause = _verdict(claim, run, cells.assign(margin=margin), worst)
        remarks = [claim.remark(run, check, worst)] if claim.remark else []
    if unsure := ((cells["low"] <= 0) & (cells["high"] >= 0)).sum():
        remarks = [*remarks, f"the interval includes 0 in {unsure} of {len(cells)}"]
    return {
        "cell": worst,
        **{column: cells[column][worst] for column in NUMBERS},
        "tolerance": tolerance,
        "holds in": f"{(margin >= 0).sum()} of {measured}" if measured and tolerance else "",
        "verdict": verdict,
        "cause": cause,
        "remark": "; ".join(remark for remark in remarks if remark and remark != cause),
    }


def _verdict(claim: Claim, run: ThesisCells, cells: pd.DataFrame, worst: str) -> tuple[str, str]:
    """The verdict on a claim whose cells were all measured, and its cause."""
    check, (published, rerun, ours) = claim.check, (cells[column] for column in VALUES)
    holds, of_all = (cells["margin"] >= 0).all(), f"of {len(cells)} cells"
    if claim.footing is Footing.OTHER_MACHINE:
        return MACHINE, f"ours takes {ours.sum() / published.sum():.2f} of the published time"
    if claim.footing is Footing.OTHER_METHOD and holds:
        if (ours - published).max() <= check.within:
            return NOT_JUDGED, "the method is not the artifact's, and is no better"
        gain = (ours - published).mean()
        return BETTER, f"the text's method is {gain:.2f} above on average; see tables/steps"
    if holds:
        return REPRODUCED, ""
    cause = claim.cause(run, check, worst)
    if contradicted := (check.margin(published, published) < 0).sum():
        own = f"the thesis's own figures contradict it in {contradicted} {of_all}"
        only = contradicted >= (cells["margin"] < 0).sum()
        return NOT_REPRODUCED, own if only else f"{own}; {cause}"
    differ = (check.margin(rerun, published) < 0).sum()
    fits = (check.margin(ours, rerun) >= 0).all()
    if claim.footing is Footing.LIKE_FOR_LIKE and differ and fits:
        return (
            RERUN_DIFFERS,
            f"the rerun fails this check in {differ} {of_all}, and ours fits the rerun",
        )
    return NOT_REPRODUCED, cause
