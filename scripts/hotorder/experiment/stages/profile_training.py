"""The true counts of builds that run on the training input alone, as those of single passes do."""

from collections.abc import Sequence
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.measuring import Expected, measure
from hotorder.experiment.stages.profile import add_contexts
from hotorder.experiment.suites import open_suite
from hotorder.llvm.execute import Limits


def profile_training(
    suite: str,
    program: str,
    builds: Path,
    levels: Path,
    limits: dict[str, int],
    counts: Path,
    shares: Sequence[Path] = (),
    share: slice | None = None,
) -> None:
    """Run each build that neither `levels` nor `shares` have counted. One that fails is left out.

    A `share` is some of the distinct builds, without calling contexts.
    """
    built, profiled = Builds.load(builds), Counts.load(levels)
    if share:
        chosen = sorted({*built.digests.values()})[share]
        built.digests = {name: each for name, each in built.digests.items() if each in chosen}
    record = Counts(counts, inputs=profiled.inputs[:1])
    record.notes = [f"{name} does not build: {why}" for name, why in built.failures.items()]
    if profiled.inputs:
        run = next(r for r in open_suite(suite).runs(program) if r.number in record.inputs)
        expected, cap = Expected(*profiled.expected[0]), Limits(**limits)
        known = {
            digest: done.counters(name)[0]
            for done in (profiled, *map(Counts.load, shares))
            for name, digest in done.digests.items()
        }
        for name, digest in built.digests.items():
            try:
                if digest not in known:
                    known[digest] = measure(built, name, run, expected, cap)
                record.store(name, digest, [known[digest]])
            except HotorderError as error:
                record.notes.append(f"left out: {error}")
        if not share:
            add_contexts(built, record, run, expected, cap)
    record.save()
