"""Which pairs of builds the experiment compares."""

from collections.abc import Collection

from hotorder.experiment.artifacts import Cell
from hotorder.llvm.build import LEVELS

THESIS_LEVELS = ("O0", "O1", "O2", "O3")


def before(name: str) -> str:
    """The name of the build that a single pass starts from."""
    return f"before {name}"


def prediction_cells(builds: Collection[str], levels: Collection[str] = LEVELS) -> list[Cell]:
    return [Cell("", level) for level in levels if level in builds]


def projection_cells(builds: Collection[str], levels: Collection[str] = LEVELS) -> list[Cell]:
    """From each of the thesis's levels to each of `levels`, and across each single pass."""
    cells = [Cell(old, new) for old in THESIS_LEVELS for new in levels]
    cells += [Cell(before(name), name) for name in builds]
    return [cell for cell in cells if cell.reference in builds and cell.target in builds]


def reported(cell: Cell) -> Cell:
    """The cell as tables name it: every single pass starts from O0."""
    return Cell("O0", cell.target) if cell.reference == before(cell.target) else cell


def describe(cell: Cell) -> str:
    return f"from {cell.reference} to {cell.target}" if cell.reference else f"at {cell.target}"
