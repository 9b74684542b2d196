"""Builds and true counts of the levels that the user defines under the config key `pipelines`.

They lie in folders of their own, so that a new pipeline builds and runs none of our levels again.
Those folders also hold copies of the files of the thesis's levels, which projection starts from.
"""

import shutil
import tempfile
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.cells import THESIS_LEVELS
from hotorder.experiment.machine import fault_of_program
from hotorder.experiment.measuring import Expected, measure
from hotorder.experiment.stages.build import add_build
from hotorder.experiment.stages.leave_out import buildable
from hotorder.experiment.suites import open_suite
from hotorder.llvm import build
from hotorder.llvm.execute import Limits


def build_pipelines(
    suite: str, program: str, levels: Path, pipelines: dict[str, str], builds: Path
) -> None:
    """Build a program with each pipeline. One that fails is recorded, and the rest go on."""
    ours = Builds.load(levels)
    record = Builds(builds, ldflags=ours.ldflags)
    record.save()
    if ours.failures:
        return
    record.digests = _copy_references(ours, builds)
    with tempfile.TemporaryDirectory() as scratch:
        recipe, linked = open_suite(suite).recipe(program, Path(scratch)), Path(scratch, "all.bc")
        recipe = buildable(recipe)[0] if recipe.lenient else recipe
        for name, pipeline in pipelines.items():
            try:
                build.link(recipe.commands, pipeline, build.NAMING, linked)
                add_build(record, name, linked)
            except HotorderError as error:
                record.failures[name] = fault_of_program(error, builds)
    record.save()


def profile_pipelines(
    suite: str, program: str, builds: Path, levels: Path, limits: dict[str, int], counts: Path
) -> None:
    """Run each pipeline's build on every input that our levels ran on.

    A build that fails on one is left out for this program, so that all cells have the same inputs.
    """
    built, ours = Builds.load(builds), Counts.load(levels)
    record = Counts(counts, inputs=ours.inputs, levels=[])
    record.notes = [f"{name} does not build: {why}" for name, why in built.failures.items()]
    record.save()
    if not ours.inputs:
        return
    record.digests = _copy_references(ours, counts)
    runs = [run for run in open_suite(suite).runs(program) if run.number in ours.inputs]
    for name in (name for name in built.digests if name not in THESIS_LEVELS):
        try:
            rows = [
                measure(built, name, run, Expected(*expected), Limits(**limits))
                for run, expected in zip(runs, ours.expected, strict=True)
            ]
            record.store(name, built.digests[name], rows)
            record.levels.append(name)
        except HotorderError as error:
            record.notes.append(f"left out: {error}")
    record.save()


def _copy_references(levels: Builds | Counts, folder: Path) -> dict[str, str]:
    """Copy the files of the thesis's levels into `folder`. Returns their digests."""
    digests = {level: levels.digests[level] for level in THESIS_LEVELS}
    for file in levels.folder.iterdir():
        if file.stem in digests.values() and file.suffix != ".exe":
            shutil.copy(file, folder)
    return digests
