"""Sources to bitcode and instrumented executables."""

import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment import dependencies
from hotorder.experiment.artifacts import Builds, Counts, digest_of, tagged
from hotorder.experiment.cells import before
from hotorder.experiment.machine import fault_of_program
from hotorder.experiment.stages.leave_out import buildable
from hotorder.experiment.suites import open_suite
from hotorder.experiment.suites.program import Recipe
from hotorder.llvm import build, capi, tools
from hotorder.llvm.includes import files_read
from hotorder.llvm.instrument import instrument
from hotorder.llvm.read import read_module
from hotorder.llvm.stubs import make_stubs, uses_of

STEADY_CLOCK = "-Wl,--wrap=time,--wrap=clock,--wrap=gettimeofday,--wrap=times"
"""A program that reports its speed, or seeds itself from the time, would count anew each run."""
UNOPTIMIZED = "unoptimized.bc"
"""O0 before its CFG is made canonical, which is where single passes start."""
_LOCKS: dict[str, threading.Lock] = {}
"""By digest, so that threads that make the same IR instrument it once."""


def build_levels(
    suite: str, program: str, listing: str, generation: str, builds: Path, jobs: int = 1
) -> None:
    """Build a program at each level, `jobs` at once. The first failure is recorded.

    `listing` gets the files that the build depends on.
    """
    tools.require("clang", "opt", "llvm-link")
    capi.library()  # before there are threads, as it can be loaded only once
    record, level = Builds(builds), "O0"
    record.save()
    dependencies.save(Path(listing), generation, [])
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:

        def build_at(level: str) -> str:
            linked = builds / UNOPTIMIZED if level == "O0" else Path(scratch, f"{level}.bc")
            build.link(recipe.commands, level, build.NAMING, linked)
            return _stored(record, linked)

        try:
            recipe = open_suite(suite).recipe(program, Path(scratch))
            dependencies.save(Path(listing), generation, _dependencies(recipe, pool))
            recipe, record.notes = buildable(recipe)
            record.ldflags = [*recipe.ldflags, STEADY_CLOCK]
            digests = pool.map(build_at, build.LEVELS)
            for level in build.LEVELS:
                record.digests[level] = next(digests)
        except HotorderError as error:
            record.failures[level] = fault_of_program(error, builds)
    record.save()


def _dependencies(recipe: Recipe, pool: Executor) -> set[Path]:
    """What clang reads, and the objects and archives that the linker is given by path."""
    files = {file for read in pool.map(files_read, recipe.commands) for file in read}
    originals = {recipe.original(file) for file in files}
    return originals | {Path(word) for word in recipe.ldflags if not word.startswith("-")}


def build_passes(
    levels: Path, counts: Path, passes: dict[str, list[str]], builds: Path, jobs: int = 1
) -> None:
    """Build both sides of each single pass. The last step of its pipeline is the pass itself.

    They run on the training input alone. So after the pass, what that never called becomes a stub.
    """
    unoptimized, profiled = Builds.load(levels), Counts.load(counts)
    record = Builds(builds, ldflags=unoptimized.ldflags)
    record.save()
    if not profiled.inputs:
        return
    profiles = profiled.training("O0", read_module(unoptimized.bitcode("O0")))
    never_ran = {name for name, profile in profiles.items() if not any(profile.blocks)}
    unused = uses_of(levels / UNOPTIMIZED, never_ran)
    with ThreadPoolExecutor(jobs) as pool:
        source = levels / UNOPTIMIZED
        start = cache(lambda *steps: pool.submit(_stored, record, source, steps, unused))
        sides = {name: (start(*steps[:-1]), start(*steps)) for name, steps in passes.items()}
        for name, (first, second) in sides.items():
            try:
                record.digests[before(name)] = first.result()
                record.digests[name] = second.result()
            except HotorderError as error:
                record.failures[name] = fault_of_program(error, builds)
    record.save()


def add_build(record: Builds, name: str, module: Path, passes: Sequence[str] = ()) -> None:
    record.digests[name] = _stored(record, module, passes)


def _stored(
    record: Builds, module: Path, passes: Sequence[str] = (), unused: Mapping[str, int] = {}
) -> str:
    """Run `passes`, make the CFG canonical, and instrument the result if its digest is new.

    The digest is taken before the `unused` functions become stubs, so it shows any change.
    """
    draft = record.folder / f"draft-{threading.get_ident()}.bc"
    build.optimize(module, [*passes, *build.CANONICAL], draft)
    digest = tagged(digest_of(draft), unused) if unused else digest_of(draft)
    with _LOCKS.setdefault(digest, threading.Lock()):
        if digest not in record.counter_bytes:
            if unused:
                make_stubs(draft, unused)
            bitcode = draft.replace(draft.with_stem(digest))
            size = instrument(bitcode, bitcode.with_suffix(".exe"), record.ldflags)
            record.counter_bytes[digest] = size
    draft.unlink(missing_ok=True)
    return digest
