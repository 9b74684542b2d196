"""The learned predictor's estimates, unless no part of its model is a stranger to the program."""

import logging
from pathlib import Path

from hotorder.experiment.artifacts import Builds
from hotorder.experiment.stages import estimate as any_heuristic
from hotorder.llvm.read import read_module
from hotorder.predict.learned import model


def estimate(builds: Path, counts: Path, estimates: Path, timing: Path) -> None:
    committee, built = model.load(model.location()), Builds.load(builds)
    if "O0" in built.digests and committee.has_seen(read_module(built.bitcode("O0"))):
        logging.warning("left out: every member of the model was trained on code of this program")
        any_heuristic.save({}, {}, estimates, timing)
    else:
        any_heuristic.estimate("learned", builds, counts, estimates, timing)
