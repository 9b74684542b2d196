"""What a profile is worth that `hotorder predict` makes with no run, and what making it costs."""

import subprocess
import tempfile
from pathlib import Path

from hotorder import api
from hotorder.core.errors import HotorderError
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.stale_cost import HOTORDER, cpu_seconds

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
        line = ["predict", database, "-o", ours, "--model", model, "--cache", cache, "--jobs", 1]
        command = [*HOTORDER, *map(str, line)]
        costs = {
            "build": cpu_seconds(lambda: program.build(builds / "none")),
            "predict": cpu_seconds(
                lambda: subprocess.run(command, capture_output=True, check=True)
            ),
        }
        api.predict_build(database, by_llvm, method="llvm", jobs=1, cache=cache)
        for build_name, profile in zip(BASELINES, (ours, by_llvm, fresh), strict=True):
            if program.build_with(profile, builds / build_name):
                raise HotorderError(f"clang found a mismatch in the profile of {build_name}")
    return costs
