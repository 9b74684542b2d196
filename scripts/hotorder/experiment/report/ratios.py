"""The time of each heuristic as a multiple of the baseline, which does not hang on the machine."""

from pathlib import Path

import pandas as pd

from hotorder.experiment.report.shapes import label
from hotorder.experiment.report.table import Table
from hotorder.experiment.sheets import read_csv

NOTE = (
    "CPU seconds for the target O3, from O0 for a projector. `ratio` is reading and estimating "
    "over the baseline: one `opt` process for each module, which reads it as text and does nothing."
)


def table(
    suite: str, timing: Path, published: Path, csv: Path, markdown: Path, latex: Path
) -> None:
    rows = read_csv(timing).query("reference in ('', 'O0') and target == 'O3'")
    theirs = rows["program"].isin(read_csv(published)["program"]) & (suite == "cbench")
    rows = pd.concat([rows[theirs].assign(programs="thesis17"), rows.assign(programs="all")])
    seconds = ["read_s", "estimate_s", "baseline_s"]
    frame = rows.groupby(["programs", "heuristic"], sort=False)[seconds].sum().reset_index()
    frame["ratio"] = (frame["read_s"] + frame["estimate_s"]) / frame["baseline_s"]
    frame["heuristic"] = frame["heuristic"].map(label)
    Table("Speed against opt", NOTE, frame, ["programs"]).write(suite, csv, markdown, latex)
