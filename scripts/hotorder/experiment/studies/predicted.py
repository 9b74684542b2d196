"""What a profile is worth that `hotorder predict` makes with no run, and what making it costs."""

import tempfile
from pathlib import Path

from hotorder import api
from hotorder.core.errors import HotorderError
from hotorder.experiment.clock import timed
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.interfaces import command_cost

BASELINES = dict.fromkeys(
    ("predicted", "predicted by llvm", "instrumentation"), ("none", "instrumentation")
)
"""As `stale_speed.BASELINES`."""


def build(program: Application, fresh: Path, model: Path, builds: Path) -> dict[str, float]:
    """Returns the CPU seconds of the plain build and of the command, with an empty cache."""
    builds.mkdir()
    with tempfile.TemporaryDirectory() as name:
        ours, by_llvm, cache = (Path(name, each) for each in ("ours", "llvm", "cache"))
        database = program.database(Path(name))
        options = "-o", ours, "--model", model, "--cache", cache, "-j1"
        costs = {
            "build": timed(lambda: program.build(builds / "none"))[1],
            "predict": command_cost("predict", database, *options)[0],
        }
        api.predict_build(database, by_llvm, method="llvm", jobs=1, cache=cache)
        for build_name, profile in zip(BASELINES, (ours, by_llvm, fresh), strict=True):
            if program.build_with(profile, builds / build_name):
                raise HotorderError(f"clang found a mismatch in the profile of {build_name}")
    return costs
