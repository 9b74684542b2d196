"""The thesis's Figure 5.1: what each single pass does to each projector."""

from textwrap import shorten

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hotorder.project import PROJECTORS
from hotorder.report.figures import legend_below, new_figure
from hotorder.report.passes import EFFECTS, pass_effects
from hotorder.report.results import ORDERINGS, Results, label

COLOURS = {"histogram": "C0", "hash": "C1"}
"""Blue and orange, as in the thesis. The other projectors take the next colours."""
MARKERS = {"-artifact": "X", "-unrepaired": "s"}
"""The forms of a projector, which share its colour and its lane."""
TICKS = (50, 30, 20, 10, 5, 2, 1, 0.5, 0)
"""In points lost. The axis is logarithmic in those, as most passes cost less than one."""


def per_pass(results: Results) -> Figure:
    effects = pass_effects(results)
    programs = "thesis17" if (effects["programs"] == "thesis17").any() else "all"
    rows = results.accuracy(
        f"not level and population == 'paired' and programs == '{programs}'", "Figure 5.1"
    )
    rows = rows[rows["heuristic"].isin(PROJECTORS)]
    means = rows.query("metric == 'thesis'").groupby("target")[["value", "functions"]].mean()
    passes = effects[effects["programs"] == programs].set_index("target").join(means.round(6))
    passes = passes.sort_values("value", kind="stable")
    rows = rows[rows["target"].isin(passes.index)]

    title = f"Projection across one pass (suite: {results.suite}, programs: {programs})"
    figure = new_figure(
        f"{title}\nThe axis is stretched towards 100.", (13, 2.8 + 0.32 * len(passes))
    )
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    most_lost = max([1, *(100 - rows[["value", "published"]].min()).dropna()])
    for axes, metric in zip(panels, ORDERINGS, strict=True):
        _dots(axes, rows[rows["metric"] == metric], list(passes.index))
        _frame(axes, metric, list(passes.index), most_lost)
    _remarks(panels[1], passes)
    legend_below(figure, panels[0], columns=4)
    return figure


def _dots(axes: Axes, rows: pd.DataFrame, passes: list[str]) -> None:
    """Each projector has a lane of its own within a pass's row, so that none hides another."""
    forms = {name: _form(name) for name in PROJECTORS if name in set(rows["heuristic"])}
    lanes = list(dict.fromkeys(projector for projector, _ in forms.values()))
    others = (f"C{number}" for number in (2, 4, 5, 7, 9, 8, 6, 3) * len(lanes))
    for lane, projector in enumerate(lanes):
        colour = COLOURS.get(projector) or next(others)
        offset = 0.8 * ((lane + 0.5) / len(lanes) - 0.5)
        for name, marker in ((n, marker) for n, (p, marker) in forms.items() if p == projector):
            own = rows[rows["heuristic"] == name]
            heights = [passes.index(target) + offset for target in own["target"]]
            axes.scatter(
                100 - own["value"],
                heights,
                30,
                colour,
                marker=marker,
                linewidth=0,
                label=label(name),
            )
            if own["published"].notna().any():
                axes.scatter(
                    100 - own["published"],
                    heights,
                    60,
                    "none",
                    marker="D",
                    edgecolor=colour,
                    label=f"{projector}, published",
                )


def _form(name: str) -> tuple[str, str]:
    """The projector that `name` is a form of, and its marker."""
    suffix = next(filter(name.endswith, MARKERS), "")
    return name.removesuffix(suffix), MARKERS.get(suffix, "o")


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


def _remarks(axes: Axes, passes: pd.DataFrame) -> None:
    """At the right of each row: what it rests on, and what the pass did to the programs."""
    columns = passes.fillna({"functions": 0})[["functions", *EFFECTS, "why"]]
    for row, (functions, changed, unchanged, failed, why) in enumerate(columns.to_numpy()):
        programs = changed + unchanged + failed
        words = [f"{functions:,.0f} functions"]
        if changed or unchanged:
            words += [f"changed {changed} of {programs} programs" if changed else "changed nothing"]
        if failed:
            words += [f"failed on {failed} of {programs}:\n{shorten(why, 60, placeholder=' ...')}"]
        axes.text(
            1.02, row, ", ".join(words), transform=axes.get_yaxis_transform(),
            va="center", fontsize=9, color="darkred" if failed else "0.25",
        )  # fmt: skip
