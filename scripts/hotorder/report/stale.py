"""The tables and figures of the studies of stale profiles."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from hotorder.experiment.studies.stale_speed import BASELINES, PROFILES
from hotorder.report import gains
from hotorder.report.figures import new_figure
from hotorder.report.table import Table

OVERLAP_NOTE = (
    "The last four columns are the edge profile overlap with a fresh profile, in percent, by "
    "`llvm-profdata overlap`. `hash` and `histogram` are `refresh` with one of the thesis's block "
    "matchers in the place of its own. Mismatches are clang's warnings under `-fprofile-use`."
)
CONVERSIONS_NOTE = (
    "The overlap with a fresh profile, in percent, by `llvm-profdata overlap`. `unconverted` is "
    "that of the input, where it is of the same kind. Mismatches are clang's warnings about the "
    "converted profile, inline functions included."
)
COST_NOTE = (
    "CPU seconds. `all changed` is a refresh from the old release's snapshot with an empty cache, "
    "and `ratio` divides it by the plain `build`. `one changed` is from the new release's snapshot "
    "with a full cache, after an edit to one file, and `one file` is that file's compilation."
)
SPEED_NOTE = (
    f"{gains.NOTE} A converted profile is compared with the builds of the compiler that uses it."
)


def overlap(frame: pd.DataFrame) -> tuple[Table, Figure]:
    title = "Overlap with a fresh profile"
    table = Table(title, OVERLAP_NOTE, frame, digits=1)
    pairs = frame.assign(pair=frame["library"] + "\n" + frame["releases"])
    bars = pairs.melt("pair", ["stale", "hash", "histogram", "refreshed"], "profile", "overlap (%)")
    figure = new_figure(title, (8, 1 + 0.75 * len(frame)))
    axes = sns.barplot(bars, x="overlap (%)", y="pair", hue="profile", ax=figure.subplots())
    axes.set(xlim=(0, 100), ylabel=None)
    sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1))
    return table, figure


def conversions(frame: pd.DataFrame) -> Table:
    order = {name: place for place, name in enumerate(frame["conversion"].unique())}
    frame = frame.sort_values("conversion", key=lambda names: names.map(order), kind="stable")
    frame = frame[["conversion", "library", "held out", "mismatches", "unconverted", "converted"]]
    frame = frame.astype({"mismatches": "Int64"})
    return Table("Converted profiles", CONVERSIONS_NOTE, frame, ["conversion"], digits=1)


def cost(frame: pd.DataFrame) -> Table:
    frame.insert(list(frame).index("one file"), "ratio", frame["all changed"] / frame["build"])
    return Table("What a refresh costs", COST_NOTE, frame, digits=1)


def speed(runs: pd.DataFrame) -> tuple[Table, Figure]:
    frame, title = gains.summarize(runs, BASELINES), "What a profile is worth"
    table = Table(title, SPEED_NOTE, frame, ["library"], digits=1)
    return table, gains.panels(title, frame[frame["profile"].isin(PROFILES[1:])])
