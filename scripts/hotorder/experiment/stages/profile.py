"""True counts, from runs that behave as the O0 build does."""

import logging
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from hotorder.core import profile_file
from hotorder.core.cfg import Detail
from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.cells import projection_cells
from hotorder.experiment.machine import fault_of_program
from hotorder.experiment.runs import Counters, at_repeat, run_once
from hotorder.experiment.suites import open_suite
from hotorder.experiment.suites.program import Run
from hotorder.llvm.execute import Limits
from hotorder.llvm.instrument import instrument
from hotorder.llvm.layout import detailed
from hotorder.llvm.read import read_module

log = logging.getLogger(__name__)


def profile_levels(
    suite: str, program: str, builds: Path, limits: dict[str, int], counts: Path
) -> None:
    """Run each level on each input. An input on which any level fails is left out of all."""
    built, record, cap = Builds.load(builds), Counts(counts), Limits(**limits)
    failures = [f"does not build at {name}: {why}" for name, why in built.failures.items()]
    record.notes = built.notes + failures
    try:
        runs = [] if built.failures else open_suite(suite).runs(program)
    except HotorderError as error:
        runs, record.notes = [], [str(error)]
    distinct = {digest: name for name, digest in reversed(built.digests.items())}
    rows, left_out = [], defaultdict(list)
    for run in runs:
        try:
            expected = _reproducible_outputs(built, run, cap)
            rows.append({d: measure(built, n, run, expected, cap) for d, n in distinct.items()})
        except HotorderError as error:
            left_out[str(error)].append(str(run.number))
            continue
        record.inputs.append(run.number)
        record.expected.append(expected)
    record.notes += [f"input {', '.join(numbers)}: {why}" for why, numbers in left_out.items()]
    for name, digest in built.digests.items() if rows else ():
        record.store(name, digest, [row[digest] for row in rows])
    if rows:
        training = next(run for run in runs if run.number == record.inputs[0])
        _add_contexts(built, record, training, record.expected[0], cap)
    record.save()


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

    def repeated(repeat: int) -> Counters:
        log.info("input %d, %s, %d repeats of %s", run.number, build, repeat, run.repeat)
        return run_once(builds, build, run, limits, repeat).counters

    try:
        first = run_once(builds, build, run, limits)
        for name, digest in expected.items():
            if first.outputs.get(name) != digest:
                raise HotorderError(f"the output ({name}) differs from O0's")
        return at_repeat(run.repeat or 1, first.counters, repeated, optional)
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


def _reproducible_outputs(builds: Builds, run: Run, limits: Limits) -> dict[str, str]:
    """The outputs of O0 that other builds must match: those that depend on no time or address.

    An input on which two runs of O0 give different counts is refused.
    """
    first, second = (run_once(builds, "O0", run, limits) for _ in range(2))
    if (first.counters != second.counters).any():
        raise HotorderError("the counts differ between two runs at O0")
    moved = run_once(builds, "O0", run, limits, shifted=True)
    return dict(sorted(first.outputs.items() & second.outputs.items() & moved.outputs.items()))
