"""True counts, from runs that behave as the O0 build does."""

import logging
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from compression import zstd
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from hotorder.core import profile_file
from hotorder.core.cfg import Detail
from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.cells import projection_cells
from hotorder.experiment.machine import fault_of_program
from hotorder.experiment.runs import Counters, Observed, at_repeat, run_once
from hotorder.experiment.suites import open_suite
from hotorder.experiment.suites.program import Run
from hotorder.llvm.execute import Limits
from hotorder.llvm.instrument import instrument
from hotorder.llvm.layout import detailed
from hotorder.llvm.read import read_module

log = logging.getLogger(__name__)


class Measured(NamedTuple):
    """Of one input: the counters of each build by its digest, or why it is left out."""

    number: int
    expected: dict[str, str]
    counters: dict[str, Counters]
    fault: str = ""


def profile_share(
    suite: str, program: str, builds: Path, limits: dict[str, int], share: slice, output: Path
) -> None:
    """Do the runs of `profile_levels` for some of the inputs."""
    built = Builds.load(builds)
    runs, _ = _runs(suite, program, built)
    measured = [_measured(built, run, Limits(**limits)) for run in runs[share]]
    output.write_bytes(zstd.compress(pickle.dumps(measured)))


def profile_levels(
    suite: str,
    program: str,
    builds: Path,
    limits: dict[str, int],
    counts: Path,
    shares: Sequence[Path] = (),
) -> None:
    """Run each level on each input, unless `shares` have. One that fails is left out of all."""
    built, cap = Builds.load(builds), Limits(**limits)
    runs, notes = _runs(suite, program, built)
    loaded = (pickle.loads(zstd.decompress(path.read_bytes())) for path in shares)
    done = {each.number: each for share in loaded for each in share}
    measured = [done.get(run.number) or _measured(built, run, cap) for run in runs]
    left_out, kept = defaultdict(list), [each for each in measured if not each.fault]
    for each in measured:
        if each.fault:
            left_out[each.fault].append(str(each.number))
    notes += [f"input {', '.join(numbers)}: {why}" for why, numbers in left_out.items()]
    record = Counts(counts, notes=notes)
    record.inputs, record.expected = [m.number for m in kept], [m.expected for m in kept]
    if kept:
        for name, digest in built.digests.items():
            record.store(name, digest, [each.counters[digest] for each in kept])
        training = next(run for run in runs if run.number == kept[0].number)
        _add_contexts(built, record, training, kept[0].expected, cap)
    record.save()


def _runs(suite: str, program: str, built: Builds) -> tuple[list[Run], list[str]]:
    """With notes on what is left out so far."""
    failures = [f"does not build at {name}: {why}" for name, why in built.failures.items()]
    try:
        return [] if failures else open_suite(suite).runs(program), built.notes + failures
    except HotorderError as error:
        return [], [str(error)]


def _measured(built: Builds, run: Run, limits: Limits) -> Measured:
    distinct = {digest: name for name, digest in reversed(built.digests.items())}
    try:
        first = _reproducible(built, run, limits)
        counters = {
            digest: _at_its_repeat(built, name, run, limits, first.counters)
            if name == "O0"
            else measure(built, name, run, first.outputs, limits)
            for digest, name in distinct.items()
        }
    except HotorderError as error:
        return Measured(run.number, {}, {}, str(error))
    return Measured(run.number, first.outputs, counters)


def profile_training(
    suite: str, program: str, builds: Path, levels: Path, limits: dict[str, int], counts: Path
) -> None:
    """Run further builds on the training input alone. One that fails is left out."""
    built, profiled = Builds.load(builds), Counts.load(levels)
    record = Counts(counts, inputs=profiled.inputs[:1])
    record.notes = [f"{name} does not build: {why}" for name, why in built.failures.items()]
    if profiled.inputs:
        run = next(r for r in open_suite(suite).runs(program) if r.number in record.inputs)
        expected, cap = profiled.expected[0], Limits(**limits)
        known = {digest: profiled.counters(name)[0] for name, digest in profiled.digests.items()}
        for name, digest in built.digests.items():
            try:
                if digest not in known:
                    known[digest] = measure(built, name, run, expected, cap)
                record.store(name, digest, [known[digest]])
            except HotorderError as error:
                record.notes.append(f"left out: {error}")
        _add_contexts(built, record, run, expected, cap)
    record.save()


def require_a_program(counts: list[Path]) -> None:
    """Fail with each program's reason if all are excluded, as there is nothing to score then."""
    records = [Counts.load(folder) for folder in counts]
    if not any(record.inputs for record in records):
        reasons = (f"  {record.folder.name}: {'; '.join(record.notes)}" for record in records)
        raise HotorderError("\n".join(["every program is excluded:", *reasons]))


def measure(
    builds: Builds,
    build: str,
    run: Run,
    expected: dict[str, str],
    limits: Limits,
    optional: ArrayLike = False,
) -> Counters:
    """The counters of one build on one input, provided that it writes what is `expected`."""
    with _failing_at(build):
        first = run_once(builds, build, run, limits)
        for name, digest in expected.items():
            if first.outputs.get(name) != digest:
                raise HotorderError(f"the output ({name}) differs from O0's")
    return _at_its_repeat(builds, build, run, limits, first.counters, optional)


def _at_its_repeat(
    builds: Builds,
    build: str,
    run: Run,
    limits: Limits,
    once: Counters,
    optional: ArrayLike = False,
) -> Counters:
    def repeated(repeat: int) -> Counters:
        log.info("input %d, %s, %d repeats of %s", run.number, build, repeat, run.repeat)
        return run_once(builds, build, run, limits, repeat).counters

    with _failing_at(build):
        return at_repeat(run.repeat or 1, once, repeated, optional)


@contextmanager
def _failing_at(build: str) -> Iterator[None]:
    try:
        yield
    except HotorderError as error:
        raise HotorderError(f"{error} at {build}") from None


def _add_contexts(
    builds: Builds, counts: Counts, run: Run, expected: dict[str, str], limits: Limits
) -> None:
    """Run each build that is projected from once more, counting by context and by iteration."""
    for name in dict.fromkeys(cell.reference for cell in projection_cells(counts.digests)):
        if counts.detailed(name).exists():
            continue
        layout = detailed(read_module(builds.bitcode(name), Detail.CALLS))
        with tempfile.TemporaryDirectory(prefix="hotorder-") as folder:
            own = replace(builds, folder=Path(folder))
            try:
                size = instrument(builds.bitcode(name), own.executable(name), own.ldflags, layout)
                own.counter_bytes = {own.digests[name]: size}
                counters = measure(own, name, run, expected, limits, layout.iterations())
                profile_file.save(layout.profiles(counters), counts.detailed(name))
            except HotorderError as error:
                counts.notes.append(
                    f"no calling contexts: {fault_of_program(error, counts.folder)}"
                )


def _reproducible(builds: Builds, run: Run, limits: Limits) -> Observed:
    """A run of O0, with the outputs that other builds must match: those that depend on no time or
    address. An input on which two runs of O0 give different counts is refused."""
    first, moved = (run_once(builds, "O0", run, limits, shifted=flag) for flag in (False, True))
    same = first.outputs.items() & moved.outputs.items()
    if (first.counters != moved.counters).any():  # which is no fault if the move alone did it
        second = run_once(builds, "O0", run, limits)
        if (first.counters != second.counters).any():
            raise HotorderError("the counts differ between two runs at O0")
        same &= second.outputs.items()
    return Observed(first.counters, dict(sorted(same)))
