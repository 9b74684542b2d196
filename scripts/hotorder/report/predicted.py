"""The tables and the figure of the study of predicted profiles."""

import math

import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from hotorder.experiment.studies.decisions import BUILDS, EVENTS, REMARKS
from hotorder.experiment.studies.predicted import BASELINES
from hotorder.report import gains
from hotorder.report.table import Table

SPEED_NOTE = (
    f"{gains.NOTE} Each library has a row for each of two inputs, and instrumentation ran on the "
    "first. `predicted by llvm` has our counts of calls with LLVM's probabilities alone."
)
DECISIONS_NOTE = (
    "At -O2. `saved` is the CPU time saved against no profile on every seventh input, in percent, "
    "with its 95% bootstrap interval. The other columns are in percent of no profile: the size of "
    "the code, what Callgrind counts on the first input, and how many remarks LLVM makes. `all` is "
    "the geometric mean, and for the remarks the sum."
)
COST_NOTE = "CPU seconds of the plain build, and of `hotorder predict` with an empty cache."


def speed(runs: pd.DataFrame) -> tuple[Table, Figure]:
    frame, title = gains.summarize(runs, BASELINES), "What a predicted profile is worth"
    return Table(title, SPEED_NOTE, frame, ["library"], digits=1), gains.panels(title, frame)


def cost(frame: pd.DataFrame) -> Table:
    frame = frame.assign(ratio=frame["predict"] / frame["build"])
    return Table("What a prediction costs", COST_NOTE, frame, digits=1)


def decisions(counts: pd.DataFrame, runs: pd.DataFrame) -> Table:
    """`counts` has a row for each program and build, and `runs` one for each round too."""
    counts = counts.set_index(["program", "build"])
    sizes = runs.join(counts["size"], on=["program", "build"])
    named = sizes.rename(columns={"program": "library", "build": "profile", "size": "bytes"})
    times = gains.summarize(named, dict.fromkeys([*BUILDS][1:], ("none", "none")))
    times = times.rename(columns={"library": "program", "profile": "build"})
    plain = counts.xs("none", level="build")
    ratios = counts.div(plain, level="program")[[*EVENTS, *REMARKS]]
    means = ratios[[*EVENTS]].groupby("build").agg(gmean)
    totals = (counts.groupby("build").sum() / plain.sum())[[*REMARKS]]
    percent = 100 * pd.concat([ratios, pd.concat({"all": means.join(totals)}, names=["program"])])
    frame = times[["program", "build", "saved", "saved low", "saved high", "size"]].merge(
        percent.replace(math.inf, math.nan).reset_index()
    )
    return Table("Which decisions gain", DECISIONS_NOTE, frame, ["program"], digits=1)
