"""The look that all figures share."""

from collections.abc import Mapping
from pathlib import Path

import seaborn as sns
from matplotlib.figure import Figure


def new_figure(title: str, size: tuple[float, float]) -> Figure:
    sns.set_theme(style="whitegrid", palette="colorblind", rc={"text.parse_math": False})
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title)
    return figure


def save_figure(figure: Figure, files: Mapping[str, Path]) -> None:
    """In both forms, to the `png` and the `pdf` of `files`."""
    figure.savefig(files["png"], dpi=110)
    figure.savefig(files["pdf"], metadata={"CreationDate": None})
