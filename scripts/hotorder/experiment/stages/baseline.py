"""The size of each build, and the time of `opt` that all heuristics are measured against."""

import csv
import tempfile
from functools import partial
from pathlib import Path

from hotorder.experiment.artifacts import Builds
from hotorder.experiment.clock import timed
from hotorder.llvm import tools
from hotorder.llvm.read import read_module

LONG_NAMES = "-non-global-value-max-name-size=1000000"
TRIES = 3


def baseline(builds: Path, sizes: Path) -> None:
    built = Builds.load(builds)
    rows: list[tuple[object, ...]] = [("level", "functions", "blocks", "baseline_s")]
    for level in built.digests:
        module = read_module(built.bitcode(level))
        branching = [len(function) for function in module.values() if len(function) > 1]
        rows.append((level, len(branching), sum(branching), baseline_seconds(built.bitcode(level))))
    with sizes.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def baseline_seconds(bitcode: Path) -> float:
    """What one `opt` process takes to read the module as text, without debug information."""
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "module.ll")
        tools.run("opt", "-strip-debug", "-S", bitcode, "-o", text)
        read = partial(tools.run, "opt", LONG_NAMES, "-disable-output", text)
        return min(timed(read)[1] for _ in range(TRIES))
