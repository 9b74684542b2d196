"""The true counts of each build of one program, on each input that all of its levels pass."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from compression import zstd
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hotorder.core import profile_file
from hotorder.core.cfg import Detail
from hotorder.core.errors import HotorderError
from hotorder.core.metrics import Integers
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.cells import projection_cells
from hotorder.experiment.machine import fault_of_program
from hotorder.experiment.measuring import Expected, measure, measure_unoptimized
from hotorder.experiment.suites import open_suite
from hotorder.experiment.suites.program import Run
from hotorder.llvm.execute import Limits
from hotorder.llvm.instrument import instrument
from hotorder.llvm.layout import detailed
from hotorder.llvm.read import read_module


class Measured(NamedTuple):
    """Of one input: the counters of each build by its digest, or why it is left out."""

    number: int
    expected: Expected
    counters: dict[str, Integers]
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
        add_contexts(built, record, training, kept[0].expected, cap)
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
        unoptimized, expected = measure_unoptimized(built, run, limits)
        counters = {
            digest: unoptimized if name == "O0" else measure(built, name, run, expected, limits)
            for digest, name in distinct.items()
        }
    except HotorderError as error:
        return Measured(run.number, Expected(1, {}), {}, str(error))
    return Measured(run.number, expected, counters)


def require_a_program(counts: list[Path]) -> None:
    """Fail with each program's reason if all are excluded, as there is nothing to score then."""
    records = [Counts.load(folder) for folder in counts]
    if not any(record.inputs for record in records):
        reasons = (f"  {record.folder.name}: {'; '.join(record.notes)}" for record in records)
        raise HotorderError("\n".join(["every program is excluded:", *reasons]))


def add_contexts(
    builds: Builds, counts: Counts, run: Run, expected: Expected, limits: Limits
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
