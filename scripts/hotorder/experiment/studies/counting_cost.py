"""How much exact counting slows a run, beside clang's own instrumentation."""

import math
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from hotorder.experiment.artifacts import Builds
from hotorder.experiment.clock import in_rounds
from hotorder.experiment.stages.leave_out import buildable
from hotorder.experiment.studies import native
from hotorder.experiment.suites.program import Recipe, Run
from hotorder.llvm.build import at_level
from hotorder.llvm.counter_file import counter_file

LEVEL = "O3-full"
NATIVE = {"plain": ["-O3"], "-fprofile-generate": ["-O3", "-fprofile-generate"]}
OURS = "hotorder"
ROUNDS = 5
SHORTER = 20
"""cBench's repeats are divided by this, which leaves runs far longer than starting a process."""


def measure(recipe: Recipe, run: Run, builds: Builds) -> dict[str, float]:
    """The least CPU seconds of a run of each build. They differ only in their counters."""
    recipe, _ = buildable(recipe)
    recipe = recipe._replace(commands=[at_level(command, LEVEL) for command in recipe.commands])
    run = replace(run, repeat=run.repeat and math.ceil(run.repeat / SHORTER))
    times: dict[str, list[float]] = {name: [] for name in (*NATIVE, OURS)}
    with tempfile.TemporaryDirectory() as folder:
        for name, flags in NATIVE.items():
            native.build(recipe, flags, Path(folder, name))
        shutil.copy(builds.executable(LEVEL), ours := Path(folder, OURS))
        with counter_file(ours, builds.counter_bytes[builds.digests[LEVEL]]):
            for _, name in in_rounds(times, ROUNDS):
                times[name].append(native.seconds([Path(folder, name)], run))
    return {name: min(each) for name, each in times.items()}
