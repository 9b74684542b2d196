"""The look that all figures share."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import fill

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

LETTERS_AN_INCH = 8
"""Of a title, which wraps so that none of it is cut off."""


def new_figure(title: str, size: tuple[float, float], note: str = "") -> Figure:
    """`note` stands below it, in small print."""
    sns.set_theme(style="whitegrid", palette="colorblind", rc={"text.parse_math": False})
    figure = Figure(figsize=size, layout="constrained")
    letters = int(LETTERS_AN_INCH * size[0])
    figure.suptitle("\n".join(fill(line, letters) for line in title.splitlines()))
    if note:
        figure.supxlabel(fill(note.replace("`", '"'), int(1.5 * letters)), fontsize=10)
    return figure


def legend_above(axes: Axes) -> None:
    """Move seaborn's legend to where it covers no data."""
    place = {"bbox_to_anchor": (0.5, 1), "borderaxespad": 0}
    sns.move_legend(axes, "lower center", ncols=3, title=None, frameon=False, **place)


def legend_below(figure: Figure, axes: Axes, columns: int) -> None:
    """The legend of `axes`, where it covers no data."""
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)


def save_figure(figure: Figure, files: Mapping[str, Path]) -> None:
    """In both forms, to the `png` and the `pdf` of `files`."""
    figure.savefig(files["png"], dpi=110)
    figure.savefig(files["pdf"], metadata={"CreationDate": None})
