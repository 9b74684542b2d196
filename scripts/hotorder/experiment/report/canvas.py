"""The look that all figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import seaborn as sns
from matplotlib.figure import Figure


@contextmanager
def canvas(title: str, size: tuple[float, float], png: Path, pdf: Path) -> Iterator[Figure]:
    """A figure that is saved in both forms when the block ends."""
    sns.set_theme(style="whitegrid", palette="colorblind", rc={"text.parse_math": False})
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title)
    yield figure
    figure.savefig(png, dpi=110)
    figure.savefig(pdf, metadata={"CreationDate": None})
