"""The tables and figures of the study of timer samples."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from hotorder.experiment.studies.timer_samples import BASELINES, SECONDS
from hotorder.report import gains
from hotorder.report.figures import new_figure
from hotorder.report.table import Table

SPEED_NOTE = (
    f"{gains.NOTE} The fresh profile is clang's instrumentation, and for the rows of BOLT its own. "
    f"The others are from {SECONDS} seconds of timer samples, but `BOLT, clang's profile`, which "
    "hotorder made from clang's instrumentation."
)
ACCURACY_NOTE = (
    "The overlap with clang's instrumentation, in percent, by `llvm-profdata overlap`. `samples` "
    "were drawn from those in the program, and `used` of them are in functions of its build. "
    "`sparse` is the percentage of the counts that is of blocks with few samples."
)
READING_NOTE = "CPU seconds to print a recording, and to read it as far as counts by address."


def speed(runs: pd.DataFrame) -> tuple[Table, Figure]:
    frame, title = gains.summarize(runs, BASELINES), "What timer samples are worth"
    return Table(title, SPEED_NOTE, frame, ["library"], digits=1), gains.panels(title, frame)


def accuracy(frame: pd.DataFrame) -> tuple[Table, Figure]:
    title = "Accuracy against the number of samples"
    figure = new_figure(title, (7, 4))
    axes = figure.subplots()
    sns.lineplot(
        frame, x="samples", y="overlap", hue="library", style="held out", marker="o", ax=axes
    )
    axes.set(xscale="log", ylim=(0, 100), ylabel="overlap with instrumentation (%)")
    sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1))
    return Table(title, ACCURACY_NOTE, frame, digits=1), figure


def reading(frame: pd.DataFrame) -> Table:
    frame = frame.assign(ratio=frame["hotorder"] / frame["perf script"])
    return Table("Reading a recording", READING_NOTE, frame, digits=2)
