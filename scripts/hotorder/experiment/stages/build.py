"""Sources to bitcode and instrumented executables."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment import dependencies
from hotorder.experiment.artifacts import Builds, digest_of
from hotorder.experiment.cells import before
from hotorder.experiment.machine import fault_of_program
from hotorder.experiment.stages.leave_out import buildable
from hotorder.experiment.suites import open_suite
from hotorder.experiment.suites.program import Recipe
from hotorder.llvm import build, tools
from hotorder.llvm.includes import files_read
from hotorder.llvm.instrument import instrument

STEADY_CLOCK = "-Wl,--wrap=time,--wrap=clock,--wrap=gettimeofday,--wrap=times"
"""A program that reports its speed, or seeds itself from the time, would count anew each run."""
UNOPTIMIZED = "unoptimized.bc"
"""O0 before its CFG is made canonical, which is where single passes start."""


def build_levels(suite: str, program: str, listing: str, generation: str, builds: Path) -> None:
    """Build a program at each level. The first failure ends that, and is recorded.

    `listing` gets the files that the build depends on.
    """
    tools.require("clang", "opt", "llvm-link")
    record, level = Builds(builds), "O0"
    record.save()
    dependencies.save(Path(listing), generation, [])
    with tempfile.TemporaryDirectory() as scratch:
        try:
            recipe = open_suite(suite).recipe(program, Path(scratch))
            dependencies.save(Path(listing), generation, _dependencies(recipe))
            if recipe.lenient:
                recipe, record.notes = buildable(recipe)
            record.ldflags = [*recipe.ldflags, STEADY_CLOCK]
            for level in build.LEVELS:
                linked = builds / UNOPTIMIZED if level == "O0" else Path(scratch, "linked.bc")
                build.link(recipe.commands, level, build.NAMING, linked)
                add_build(record, level, linked)
        except HotorderError as error:
            record.failures[level] = fault_of_program(error, builds)
    record.save()


def _dependencies(recipe: Recipe) -> set[Path]:
    """What clang reads, and the objects and archives that the linker is given by path."""
    files = {file for command in recipe.commands for file in files_read(command)}
    originals = {recipe.original(file) for file in files}
    return originals | {Path(word) for word in recipe.ldflags if not word.startswith("-")}


def build_passes(levels: Path, passes: dict[str, list[str]], builds: Path) -> None:
    """Build both sides of each single pass. The last step of its pipeline is the pass itself."""
    unoptimized = Builds.load(levels)
    record = Builds(builds, ldflags=unoptimized.ldflags)
    record.save()
    starts: dict[tuple[str, ...], str] = {}
    for name, pipeline in {} if unoptimized.failures else passes.items():
        try:
            if (first := tuple(pipeline[:-1])) not in starts:
                starts[first] = add_build(record, before(name), levels / UNOPTIMIZED, first)
            record.digests[before(name)] = starts[first]
            add_build(record, name, levels / UNOPTIMIZED, pipeline)
        except HotorderError as error:
            record.failures[name] = fault_of_program(error, builds)
    record.save()


def add_build(record: Builds, name: str, module: Path, passes: Sequence[str] = ()) -> str:
    """Run `passes`, make the CFG canonical, and instrument the result if it is new."""
    draft = record.folder / "draft.bc"
    build.optimize(module, [*passes, *build.CANONICAL], draft)
    digest = digest_of(draft)
    bitcode = draft.replace(draft.with_stem(digest))
    if digest not in record.counter_bytes:
        size = instrument(bitcode, bitcode.with_suffix(".exe"), record.ldflags)
        record.counter_bytes[digest] = size
    record.digests[name] = digest
    return digest
