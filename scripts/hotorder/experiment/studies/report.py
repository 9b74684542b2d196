"""The table and the figure of each study."""

from pathlib import Path

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from hotorder.core.errors import HotorderError
from hotorder.core.metrics import METRICS
from hotorder.experiment.report.canvas import canvas
from hotorder.experiment.report.shapes import label
from hotorder.experiment.report.table import Table
from hotorder.experiment.stages.summarize import by_program

FROM_O0 = "From O0 with its true profile, on the training input, over the functions that O0 has."
LABELLED = 16
"""How many of the largest steps a figure names."""


def against_llvm(
    suite: str, rows: list[Path], csv: Path, markdown: Path, latex: Path, png: Path, pdf: Path
) -> None:
    scored = _rows(rows)
    groups, programs = scored.groupby("heuristic"), scored["program"].nunique()
    frame = groups[list(METRICS)].mean().assign(functions=groups.size())
    frame = frame.sort_values("distinct", ascending=False).rename(index=label).reset_index()
    title = f"Against the weights that LLVM carries through O3, on {programs} programs"
    note = (
        f"Mean accuracy in percent. {FROM_O0} `carried` is LLVM's own weights, and "
        "`provenance+carried` (ours) has them as further evidence; the others do not see them."
    )
    Table(title, note, frame).write(suite, csv, markdown, latex)
    with canvas(f"{title} (suite: {suite})", (8, 3.6), png, pdf) as page:
        axes = page.subplots()
        sns.barplot(frame, x="distinct", y="heuristic", color="C0", ax=axes)
        for place, value in enumerate(frame["distinct"]):
            axes.text(value + 0.5, place, f"{value:.1f}", va="center")
        axes.set(xlim=(50, 104), xlabel="distinct accuracy (%); chance is 50", ylabel="")


def along_pipeline(
    suite: str,
    rows: list[Path],
    sizes: list[Path],
    csv: Path,
    markdown: Path,
    latex: Path,
    png: Path,
    pdf: Path,
) -> None:
    passes = by_program(sizes).groupby("step")["pass"].first()
    scored = _rows(rows).assign(step=lambda f: f["target"].str.split().str[0].astype(int))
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
    frame = damage.join(passes.value_counts().rename("runs")).reset_index()
    title = f"Accuracy along the O3 pipeline, on {scored['program'].nunique()} programs"
    note = (
        f"Points of distinct accuracy lost over all runs of each pass. {FROM_O0} `carried` is "
        "LLVM's own weights. Passes that change no graph and no weight are not listed."
    )
    Table(title, note, frame).write(suite, csv, markdown, latex)
    with canvas(f"{title} (suite: {suite})", (11, 7.5), png, pdf) as page:
        panels = page.subplots(2, sharex=True)
        for axes, names in zip(panels, ("histogram|carried", "provenance|carried"), strict=True):
            shown = accuracy.filter(regex=names)
            sns.lineplot(shown, drawstyle="steps-post", dashes=False, ax=axes)
            axes.set(ylabel="distinct accuracy (%)")
            _name_steps(axes, passes, -accuracy.diff().min(axis=1))


def cfg_changes(
    suite: str, sizes: list[Path], csv: Path, markdown: Path, latex: Path, png: Path, pdf: Path
) -> None:
    functions = by_program(sizes)
    steps = functions.groupby("step").agg(
        {"pass": "first", "blocks": "sum", "edges": "sum", "changed": "sum", "function": "size"}
    )
    steps = steps.rename(columns={"function": "functions", "changed": "graphs changed"})
    change = steps[["functions", "blocks", "edges"]].diff().iloc[1:].astype(int)
    groups = change.join(steps[["pass", "graphs changed"]]).assign(runs=1).groupby("pass")
    frame = groups.sum().sort_values(["graphs changed", "runs"], ascending=False, kind="stable")
    title = f"What each pass of O3 does to the CFG, on {len(sizes)} programs"
    note = (
        "Sums over all runs of a pass: the functions whose graph it changed, and the net change "
        "in functions, blocks and edges. Loop passes include the canonical form that they ask for."
    )
    columns = ["runs", "graphs changed", "functions", "blocks", "edges"]
    Table(title, note, frame[columns].reset_index()).write(suite, csv, markdown, latex)
    with canvas(f"{title} (suite: {suite})", (11, 5), png, pdf) as page:
        axes = page.subplots()
        sns.lineplot(steps[["blocks", "edges"]], drawstyle="steps-post", dashes=False, ax=axes)
        axes.set(ylabel="in all programs", ylim=(0, None))
        _name_steps(axes, steps["pass"], change["blocks"].abs())


def _rows(paths: list[Path]) -> pd.DataFrame:
    frames = [pd.read_parquet(path).assign(program=path.stem) for path in paths]
    if not (frames := [frame for frame in frames if len(frame)]):
        raise HotorderError("no program of the suite came through O3; see programs.csv")
    return pd.concat(frames).astype({"heuristic": str, "target": str})


def _name_steps(axes: Axes, passes: "pd.Series[str]", size: "pd.Series[float]") -> None:
    """Put the passes of the largest steps on the axis, where there is room."""
    named: list[int] = []
    for step in size.nlargest(LABELLED).index:
        if all(abs(step - other) > 1 for other in named):
            named.append(step)
    axes.set_xticks(named, [f"{passes[step]} ({step})" for step in named], rotation=90, fontsize=9)
    axes.set(xlabel="pass (step)")
