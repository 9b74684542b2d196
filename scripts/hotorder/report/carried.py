"""The tables and figures of the studies of the weights that LLVM carries through O3."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hotorder.core.errors import HotorderError
from hotorder.core.metrics import METRICS
from hotorder.report.figures import legend_above, new_figure
from hotorder.report.results import label, shown
from hotorder.report.table import Table

FROM_O0 = "From O0 with its true profile, on the training input, over the functions that O0 has."
CARRIED = (
    "`carried` is LLVM's own profile: O0's true counts are put into the IR as branch weights, and "
    "each pass updates them."
)
LABELLED = 16
"""How many of the largest steps a figure names."""


def against_llvm(suite: str, rows: pd.DataFrame) -> tuple[Table, Figure]:
    scored = shown(_scored(rows))
    groups, programs = scored.groupby("heuristic"), scored["program"].nunique()
    frame = groups[list(METRICS)].mean().assign(functions=groups.size())
    frame = frame.sort_values("distinct", ascending=False).rename(index=label).reset_index()
    title = f"Against the weights that LLVM carries through O3, on {programs} programs"
    note = (
        f"Mean accuracy in percent. {FROM_O0} {CARRIED} `provenance+carried` (ours) has those "
        "weights as further evidence; the others do not see them."
    )
    table = Table(title, note, frame)
    about = f"Over {frame['functions'].max():,} functions. {CARRIED}"
    figure = new_figure(f"{title} (suite: {suite})", (8, 2 + 0.3 * len(frame)), about)
    axes = figure.subplots()
    sns.barplot(frame, x="distinct", y="heuristic", color="C0", ax=axes)
    for row, value in enumerate(frame["distinct"]):
        axes.text(value + 0.5, row, f"{value:.1f}", va="center")
    lowest = min(50, 10 * ((frame["distinct"].min() - 1) // 10))
    axes.set(xlim=(lowest, 107), xlabel="distinct accuracy (%); chance is 50", ylabel="")
    return table, figure


def along_pipeline(suite: str, rows: pd.DataFrame, sizes: pd.DataFrame) -> tuple[Table, Figure]:
    passes = sizes.groupby("step")["pass"].first()
    scored = _scored(rows).assign(step=lambda f: f["target"].str.split().str[0].astype(int))
    by_step = scored.groupby(["step", "heuristic", "program"])["distinct"]
    # A program keeps its score over the passes that leave its graphs and weights alone.
    total, count = (
        part.unstack(["heuristic", "program"])
        .reindex(passes.index)
        .ffill()
        .T.groupby(level=0)
        .sum()
        .T
        for part in (by_step.sum(), by_step.count())
    )
    accuracy = (total / count).drop(columns="perfect")
    damage = 0 - accuracy.diff().groupby(passes).sum().round(2)
    damage = damage[damage.abs().max(axis=1) > 0].sort_values("carried", ascending=False)
    functions = count["carried"].groupby(passes).min()
    frame = damage.join(passes.value_counts().rename("runs")).reset_index()
    frame.insert(1, "functions", frame["pass"].map(functions).astype(int))
    title = f"Accuracy along the O3 pipeline, on {scored['program'].nunique()} programs"
    note = (
        f"Points of distinct accuracy lost over all runs of each pass. {FROM_O0} {CARRIED} "
        "`functions` is the fewest that were scored after any run of the pass. Passes that change "
        "no graph and no weight are not listed."
    )
    table = Table(title, note, frame)
    figure = new_figure(f"{title} (suite: {suite})", (11, 8), CARRIED)
    panels = figure.subplots(2, sharex=True)
    for axes, names in zip(panels, ("histogram|carried", "provenance|carried"), strict=True):
        sns.lineplot(accuracy.filter(regex=names), drawstyle="steps-post", dashes=False, ax=axes)
        legend_above(axes)
        axes.set(ylabel="distinct accuracy (%)")
        _name_steps(axes, passes, -accuracy.diff().min(axis=1))
    return table, figure


def cfg_changes(suite: str, functions: pd.DataFrame, programs: int) -> tuple[Table, Figure]:
    steps = functions.groupby("step").agg(
        {"pass": "first", "blocks": "sum", "edges": "sum", "changed": "sum", "function": "size"}
    )
    steps = steps.rename(columns={"function": "functions", "changed": "graphs changed"})
    change = steps[["functions", "blocks", "edges"]].diff().iloc[1:].astype(int)
    groups = change.join(steps[["pass", "graphs changed"]]).assign(runs=1).groupby("pass")
    frame = groups.sum().sort_values(["graphs changed", "runs"], ascending=False, kind="stable")
    title = f"What each pass of O3 does to the CFG, on {programs} programs"
    note = (
        "Sums over all runs of a pass: the functions whose graph it changed, and the net change "
        "in functions, blocks and edges. Loop passes include the canonical form that they ask for."
    )
    columns = ["runs", "graphs changed", "functions", "blocks", "edges"]
    table = Table(title, note, frame[columns].reset_index())
    figure = new_figure(f"{title} (suite: {suite})", (11, 5))
    axes = figure.subplots()
    sns.lineplot(steps[["blocks", "edges"]], drawstyle="steps-post", dashes=False, ax=axes)
    legend_above(axes)
    axes.set(ylabel="in all programs", ylim=(0, None))
    _name_steps(axes, steps["pass"], change["blocks"].abs())
    return table, figure


def _scored(rows: pd.DataFrame) -> pd.DataFrame:
    if rows.empty:
        raise HotorderError("no program of the suite came through O3; see programs.csv")
    return rows.astype({"heuristic": str, "target": str})


def _name_steps(axes: Axes, passes: pd.Series[str], size: pd.Series[float]) -> None:
    """Put the passes of the largest steps on the axis, where there is room."""
    named: list[int] = []
    for step in size.nlargest(LABELLED).index:
        if all(abs(step - other) > 1 for other in named):
            named.append(step)
    axes.set_xticks(named, [f"{passes[step]} ({step})" for step in named], rotation=90, fontsize=9)
    axes.set(xlabel="pass (step)")
