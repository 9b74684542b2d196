"""From a profile of any kind, and the build that it was made with, to a snapshot."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.core.method import Method
from hotorder.formats import gcov, profdata, sample
from hotorder.formats.perf_script import is_recording
from hotorder.formats.profdata import Profdata
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import database_in, read_commands
from hotorder.llvm.compilers import Toolchain, toolchain_of
from hotorder.llvm.views import View, Viewpoint
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.refresh import checks, snapshot_file
from hotorder.refresh.builds import Build, Compiler
from hotorder.refresh.magic import first_bytes, is_snapshot
from hotorder.refresh.predictions import predictor_for
from hotorder.refresh.snapshot import Snapshot, Stage

LEAST_FITTING = 0.9
"""A second stage is used if records with this fraction of its counts fit the build. They do not if
its counters were placed at link time, or with another first stage. It then follows from that."""
WITHOUT_WARM = ("frontend", "bolt", "lcov")
"""In these kinds a function that has no counts is missing or cold, and not left as it was."""


class Input(NamedTuple):
    """A profile as the user gives it."""

    paths: Sequence[Path]
    """Only recordings of perf come as several. With none, the profile is predicted."""
    binaries: Sequence[Path] = ()
    """The programs and libraries that those sampled."""
    predictor: Method = PREDICTORS[DEFAULT_PREDICTOR]
    """For the branches of which it says nothing."""
    kind: str | None = None
    """The kind of profile that is to be made of it, if the user named one."""

    @property
    def is_recording(self) -> bool:
        others = [path for path in self.paths if path.is_dir() or not is_recording(path)]
        if others and (len(self.paths) > 1 or self.binaries):
            raise HotorderError(
                f"{others[0]} is no recording of perf, and only those come several at a time, "
                "or with --binary"
            )
        return bool(self.paths) and not others


def take_snapshot(given: Input, build: Path, compiler: Compiler, partial: bool = False) -> Snapshot:
    """`partial` skips the checks that the profile was made with `build`."""
    if not given.paths:
        from hotorder.refresh.from_prediction import stage_of_prediction

        toolchain = toolchain_of(read_commands(database_in(build)))
        everywhere = given.kind in WITHOUT_WARM
        return [stage_of_prediction(toolchain, given.predictor, compiler, everywhere)]
    if given.is_recording:
        return [_of_recordings(given, build, compiler, partial)]
    if is_snapshot(path := given.paths[0]):
        return snapshot_file.load(path)
    start = gcov.MAGIC if path.is_dir() else first_bytes(path)
    if start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
        from hotorder.refresh.from_module import stage_of_module

        return [stage_of_module(path, build, compiler, given.kind == "bolt")]
    toolchain = toolchain_of(read_commands(database_in(build)))
    compiler.expected += len(toolchain.commands)
    if start.startswith(gcov.MAGIC):
        from hotorder.refresh.from_lines import stage_of_lines

        counts = gcov.read(path, toolchain.commands, compiler.jobs)
        source = compiler.build(toolchain, Viewpoint(View.SOURCE))
        snapshot = [stage_of_lines(counts, source, partial)]
    else:
        snapshot = _of_llvm(path, toolchain, compiler, partial)
    if not snapshot[0].pairing().records:
        raise HotorderError("the profile has no function of the old build")
    return snapshot


def second_viewpoint(first: Profdata, toolchain: Toolchain, compiler: Compiler) -> Viewpoint:
    """Where the second stage of a context-sensitive profile counts, given the first."""
    path = Path(tempfile.mkdtemp(dir=compiler.scratch), "first.profdata")
    with tools.CHOSEN.set(toolchain.llvm):
        profdata.write(first, path)
    return Viewpoint(View.CS, first.options, path)


def _of_recordings(given: Input, build: Path, compiler: Compiler, partial: bool) -> Stage:
    from hotorder.refresh.from_perf import stage_of_program
    from hotorder.refresh.recordings import sampled_program

    toolchain = toolchain_of(read_commands(database_in(build)))
    program = sampled_program(given.paths, given.binaries)
    for binary in program.functions:
        binary.require_line_tables()
    compiler.expected += len(toolchain.commands)
    compiled = compiler.build(toolchain, Viewpoint(View.IR))
    predictor = predictor_for(given.predictor, toolchain.llvm)
    return stage_of_program(program, compiled, predictor, partial)


def _of_llvm(path: Path, toolchain: Toolchain, compiler: Compiler, partial: bool) -> list[Stage]:
    with tools.CHOSEN.set(toolchain.llvm):
        try:
            profile = profdata.read(path)
        except HotorderError:
            if (samples := sample.read(path)) is None:
                raise
            profile = None
    if not profile:
        from hotorder.refresh.from_samples import stage_of_samples

        return [stage_of_samples(samples or {}, compiler.build(toolchain, Viewpoint(View.SAMPLE)))]
    view = View.FRONTEND if profile.is_frontend else View.IR
    build = compiler.build(toolchain, Viewpoint(view, profile.options))
    if profile.has_vtables:  # the file has only hashes for their names, which the build supplies
        with tools.CHOSEN.set(toolchain.llvm):
            profile = profdata.read(path, build.vtables)
    first, second = profile.stages()
    pairing = Stage(first, build).pairing()
    if not partial:
        checks.require_same_version(pairing)
        checks.require_same_program(pairing)
    if not second.records:
        return [Stage(first, build)]
    fitting = first._replace(records={f.key: record for f, record in pairing.records.items()})
    later = Stage(second, compiler.build(toolchain, second_viewpoint(fitting, toolchain, compiler)))
    counted, found = (
        sum(sum(record.counters) for record in records.values())
        for records in (second.records, later.pairing().records)
    )
    if found < LEAST_FITTING * counted:
        later = Stage(second._replace(records={}), Build(View.CS))
    return [Stage(first, build), later]
