"""The thesis's Figure 5.1: what each single pass does to each projector."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hotorder.project import PROJECTORS
from hotorder.report.figures import new_figure
from hotorder.report.results import ORDERINGS, Results, label

MARKERS = {"repaired": "o", "unrepaired": "X", "published (unrepaired)": "d"}
TICKS = (50, 30, 20, 10, 5, 2, 1, 0.5, 0)
"""In points lost. The axis is logarithmic in those, as most passes cost less than one."""


def per_pass(results: Results) -> Figure:
    rows = results.accuracy("target not in @LEVELS and population == 'paired'", "Figure 5.1")
    programs = "thesis17" if (rows["programs"] == "thesis17").any() else "all"
    rows = rows[(rows["programs"] == programs) & rows["heuristic"].isin(PROJECTORS)]
    by_pass = rows.query("metric == 'thesis'").groupby("target")["value"].mean()
    worst_first = by_pass.round(6).sort_values(kind="stable").index.tolist()
    dots = _dots(rows, worst_first)

    title = f"Projection across one pass (suite: {results.suite}, programs: {programs})"
    title += "\nThe axis is stretched towards 100."
    figure = new_figure(title, (11, 2.2 + 0.3 * len(worst_first)))
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, metric in zip(panels, ORDERINGS, strict=True):
        if len(shown := dots[dots["metric"] == metric].dropna(subset="lost")):
            sns.scatterplot(
                shown, x="lost", y="height", hue="projector", style="counts", markers=MARKERS,
                s=42, linewidth=0.4, legend=axes is panels[0], ax=axes,
            )  # fmt: skip
        _frame(axes, metric, worst_first, max([1, *dots["lost"].dropna()]))
    if panels[0].get_legend():
        sns.move_legend(panels[0], "lower left", fontsize=10)
    return figure


def _dots(rows: pd.DataFrame, passes: list[str]) -> pd.DataFrame:
    """Each projector has a lane of its own within a pass's row, so that none hides another."""
    unrepaired = rows["heuristic"].str.endswith("-unrepaired")
    rows = rows.assign(
        heuristic=rows["heuristic"].str.removesuffix("-unrepaired"),
        counts=["unrepaired" if flag else "repaired" for flag in unrepaired],
    )
    theirs = rows.dropna(subset="published").drop_duplicates(["heuristic", "target"])
    rows = pd.concat([rows, theirs.assign(value=theirs["published"], counts=[*MARKERS][-1])])
    lanes = [name for name in PROJECTORS if name in set(rows["heuristic"])]
    return rows.assign(
        lane=rows["heuristic"].map(lanes.index),
        height=[
            passes.index(target) + 0.8 * ((lanes.index(heuristic) + 0.5) / len(lanes) - 0.5)
            for target, heuristic in zip(rows["target"], rows["heuristic"], strict=True)
        ],
        projector=rows["heuristic"].map(label),
        lost=100 - rows["value"],
    ).sort_values("lane", kind="stable", ignore_index=True)


def _frame(axes: Axes, metric: str, passes: list[str], most_lost: float) -> None:
    axes.set_xscale("symlog", linthresh=1, linscale=0.5)
    axes.set_xticks(TICKS, [f"{100 - lost:g}" for lost in TICKS])
    axes.set_yticks(range(len(passes)), passes, fontsize=10)
    axes.set(xlabel=f"accuracy by the {metric} metric (%)", ylabel=None)
    axes.set(xlim=(1.25 * most_lost, -0.12), ylim=(max(len(passes), 1) - 0.5, -0.5))
    axes.tick_params(axis="x", labeltop=True)
    axes.grid(False, axis="y")
    for row in range(0, len(passes), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="0.94", zorder=0)
