"""Keeping the learned predictor from being scored on a program that it was trained on."""

import logging
from pathlib import Path

from hotorder.experiment.artifacts import Builds, Cell, Counts
from hotorder.experiment.cells import prediction_cells
from hotorder.llvm.read import read_module
from hotorder.predict.learned.model import load


def held_out_cells(model: Path, builds: Builds, counts: Counts) -> list[Cell]:
    """All cells of a program, or none if every member of the model was trained on its code."""
    if "O0" in builds.digests and load(model).has_seen(read_module(builds.bitcode("O0"))):
        logging.warning("left out: every member of the model was trained on code of this program")
        return []
    return prediction_cells(counts.digests, counts.levels)
