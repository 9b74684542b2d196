"""A profile and two builds in, a profile for the second build out."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import replacing
from hotorder.core.method import Method
from hotorder.core.profile import Profile, Profiles
from hotorder.llvm import profdata, tools
from hotorder.llvm.compile_commands import Command, read_commands
from hotorder.llvm.counters import Counted, instrumented, read_counted
from hotorder.llvm.profdata import Key, Profdata
from hotorder.llvm.read import read_module
from hotorder.stale.align import align
from hotorder.stale.counts import never_run
from hotorder.stale.evidence import Measured
from hotorder.stale.functions import find_originals, find_records
from hotorder.stale.report import Outcome, Report
from hotorder.stale.transfer import Matcher, transfer

type Progress = Callable[[int, int], object]
"""Is told how many files are compiled, and of how many."""


def refresh_file(
    path: Path,
    databases: Sequence[Path],
    output: Path,
    predictor: Method,
    partial: bool,
    jobs: int,
    progress: Progress,
) -> Report:
    """`databases` are those of the old and the new build, or their folders."""
    tools.require("clang", "clang++", "llvm-profdata")
    databases = [db / "compile_commands.json" if db.is_dir() else db for db in databases]
    builds = [read_commands(database) for database in databases]
    for source in (path, *databases, *(command.source for build in builds for command in build)):
        if output.exists() and output.samefile(source):
            raise HotorderError(f"the output would overwrite the input {source}")
    profile = profdata.read(path)
    with replacing(output) as draft, compiled(builds, profile.flags, jobs, progress) as (old, new):
        result, report = refreshed(profile, old, new, predictor, partial)
        profdata.write(result, draft)
    return report


@contextmanager
def compiled(
    builds: Sequence[Sequence[Command]], flags: Sequence[str], jobs: int, progress: Progress
) -> Iterator[list[list[Counted]]]:
    """The functions of each build, whose modules are there until the block ends."""
    functions: list[dict[Key, Counted]] = [{} for _ in builds]
    units = [(c, found) for build, found in zip(builds, functions, strict=True) for c in build]
    with tempfile.TemporaryDirectory(prefix="hotorder-") as folder:

        def dump(command: Command) -> list[Path]:
            return instrumented(command, flags, Path(tempfile.mkdtemp(dir=folder)))

        pool = ThreadPoolExecutor(jobs)
        try:
            progress(0, len(units))
            for done, dumps in enumerate(pool.map(dump, [command for command, _ in units])):
                command, found = units[done]
                found.update((f.key, f) for f in read_counted(dumps, command.source, found))
                progress(done + 1, len(units))
        finally:
            pool.shutdown(cancel_futures=True)
        yield [list(found.values()) for found in functions]


def refreshed(
    profile: Profdata,
    olds: Sequence[Counted],
    news: Sequence[Counted],
    predictor: Method,
    partial: bool = False,
    match: Matcher = align,
) -> tuple[Profdata, Report]:
    """Records of code that neither build has, such as another library's, pass through."""
    keys = find_records(olds, profile.records)
    unclaimed = set(profile.records) - set(keys.values())
    unfit = find_records(olds, unclaimed, any_hash=True)
    if unfit and not partial:
        raise HotorderError(
            f"the profile is not that of the old build: {len(unfit)} functions differ, first "
            f"{next(iter(unfit)).name!r}; use the sources, flags and LLVM (now {tools.version()}) "
            "that it was made with, or --partial to do without those functions"
        )
    if not keys:
        raise HotorderError("the profile has no function of the old build")
    as_built = {key.name: old.key.name for old, key in keys.items()}
    measured = {
        old: Measured.of(old, profile.records[key].renamed(as_built)) for old, key in keys.items()
    }
    originals = find_originals(olds, news)
    results = transfer(measured, news, originals, _predicting(predictor), match)

    names = {new.key.name for new in news}
    records = {key: profile.records[key] for key in unclaimed if key.name not in names}
    records |= {new.key: result.record for new, (_, result) in results.items()}
    outcomes = {new: outcome for new, (outcome, _) in results.items()}
    for new in news:
        if new.key in unclaimed:  # the profile is ahead of the old build here
            records[new.key], outcomes[new] = profile.records[new.key], Outcome.KEPT
    # clang calls it a mismatch when only another function of the same name has a record.
    recorded = {key.name for key in records}
    for new in news:
        if new.key not in records and new.key.name in recorded:
            records[new.key] = never_run(new)
    report = Report(
        [(new.key.name, outcomes.get(new, Outcome.UNPROFILED)) for new in news],
        sorted(old.key.name for old in measured.keys() - set(originals.values())),
    )
    return profile._replace(records=records), report


def _predicting(predictor: Method) -> Callable[[Counted], Profile]:
    """Runs the predictor only on the files that turn out to need it."""

    @cache
    def predict(module: Path) -> Profiles:
        profiles: Profiles = predictor.load()(read_module(module, predictor.detail))
        return profiles

    return lambda function: predict(function.module)[function.name]
