"""The thesis's Figure 5.1: what each single pass does to each projector."""

from pathlib import Path

import seaborn as sns

from hotorder.experiment.report.canvas import canvas
from hotorder.experiment.report.shapes import label
from hotorder.experiment.sheets import read_csv
from hotorder.llvm.build import LEVELS
from hotorder.project import PROJECTORS


def figure(suite: str, accuracy: Path, png: Path, pdf: Path) -> None:
    rows = read_csv(accuracy).query("population == 'paired'")
    rows = rows[~rows["target"].isin(LEVELS) & rows["heuristic"].isin(PROJECTORS)]
    programs = "thesis17" if (rows["programs"] == "thesis17").any() else "all"
    rows = rows[rows["programs"] == programs]
    worst_first = rows.groupby("target")["thesis"].mean().sort_values(kind="stable").index
    rows = rows.assign(
        place=rows["target"].map(worst_first.get_loc),
        projector=rows["heuristic"].str.removesuffix("-unrepaired").map(label),
        counts=rows["heuristic"]
        .str.endswith("-unrepaired")
        .map({False: "repaired", True: "unrepaired"}),
    )
    title = f"Projection across one pass (suite: {suite}, programs: {programs})"
    with canvas(title, (11, 1.8 + 0.23 * len(worst_first)), png, pdf) as page:
        panels = page.subplots(1, 2, sharey=True)
        for axes, metric in zip(panels, ("thesis", "distinct"), strict=True):
            if len(rows):
                # Dots, not bars, as the axis does not start at zero.
                sns.scatterplot(
                    rows, x=metric, y="place", hue="projector", style="counts", s=60, alpha=0.85,
                    markers={"repaired": "o", "unrepaired": "X"}, legend=axes is panels[0], ax=axes,
                )  # fmt: skip
            axes.set(xlabel=f"accuracy by the {metric} metric (%)", ylabel=None)
            axes.set_yticks(range(len(worst_first)), worst_first, fontsize=10)
            axes.set_ylim(len(worst_first) - 0.4, -0.6)
