"""The driver of `refresh --kind bolt`, whose new build is a binary."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import protect, replacing
from hotorder.formats import fdata
from hotorder.llvm.elf import Binary, read_binaries
from hotorder.refresh import checks
from hotorder.refresh.builds import Compiler
from hotorder.refresh.inputs import Input, take_snapshot
from hotorder.refresh.magic import is_snapshot
from hotorder.refresh.recordings import sampled_program
from hotorder.refresh.report import Outcome, Report, Sampling, Shares
from hotorder.refresh.to_bolt import MachineProfiles, machine_counts, transfers

SPLIT_BELOW = 0.02
"""BOLT moves a block out of the way only if its count is 0. So that is written for an edge whose
inferred count is so low that a typical block would not draw one sample in ten such recordings."""


def refresh_for_bolt(
    given: Input,
    old: Path | None,
    new: Path,
    output: Path,
    limits: checks.Tolerances,
    compiler: Compiler,
) -> Report:
    """`old` is needed unless `given` is a snapshot, or a recording of the binary `new` itself."""
    protect(output, [*given.paths, *given.binaries, new, *filter(None, [old])])
    (binary,) = read_binaries([new])
    with replacing(output) as draft:
        if given.is_recording and _is_among(binary, given.binaries or [new]):
            profiles, sampling = _as_sampled(given.paths, new)
            outcome, shares, failures = Outcome.KEPT, Shares(100, 0, 0, 0), list[str]()
        else:
            if not (old or is_snapshot(given.paths[0])):
                raise HotorderError(f"{given.paths[0]} needs --old, the build that it is of")
            binary.require_line_tables()
            stage = take_snapshot(given, old or Path(), compiler, limits.partial)[0]
            profiles, sampling = machine_counts(binary, stage.profiled()), stage.sampling
            failures = [*stage.build.failures.values()]
            outcome, shares = Outcome.PROJECTED, Shares(0, 100, 0, 0)
        if not profiles:
            raise HotorderError(f"no function that ran is in {new}")
        outcomes = dict.fromkeys(binary.functions, Outcome.UNPROFILED)
        outcomes |= {function.symbol: outcome for function in profiles}
        report = Report(
            [(s.name, each) for s, each in outcomes.items()], [], shares, [], failures, sampling
        )
        checks.require_shares(report, limits)
        fdata.write(transfers(binary, profiles), draft)
    return report


def _is_among(binary: Binary, sampled: Sequence[Path]) -> bool:
    return any(
        other.path.samefile(binary.path) or (binary.build_id and other.build_id == binary.build_id)
        for other in read_binaries(sampled)
    )


def _as_sampled(
    recordings: Sequence[Path], binary: Path
) -> tuple[MachineProfiles, Sampling | None]:
    program = sampled_program(recordings, [binary])
    (functions,) = program.functions.values()
    profiles = {}
    for function, profile, _, _ in functions:
        edges = {edge: count * (count >= SPLIT_BELOW) for edge, count in profile.edges.items()}
        profiles[function] = replace(profile, edges=edges).scaled(program.period)
    return profiles, program.sampling(functions)
