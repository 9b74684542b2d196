"""The tables and the figure of the study of predicted profiles."""

import pandas as pd
from matplotlib.figure import Figure

from hotorder.experiment.studies.predicted import BASELINES
from hotorder.report import gains
from hotorder.report.table import Table

SPEED_NOTE = (
    f"{gains.NOTE} Each library has a row for each of two inputs, and instrumentation ran on the "
    "first. `predicted by llvm` has our counts of calls with LLVM's probabilities alone."
)
COST_NOTE = "CPU seconds of the plain build, and of `hotorder predict` with an empty cache."


def speed(runs: pd.DataFrame) -> tuple[Table, Figure]:
    frame, title = gains.summarize(runs, BASELINES), "What a predicted profile is worth"
    return Table(title, SPEED_NOTE, frame, ["library"], digits=1), gains.panels(title, frame)


def cost(frame: pd.DataFrame) -> Table:
    frame = frame.assign(ratio=frame["predict"] / frame["build"])
    return Table("What a prediction costs", COST_NOTE, frame, digits=1)
