"""A profile and two builds in, a profile for the second build out."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import protect, replacing
from hotorder.core.method import Method
from hotorder.core.profile import Profile
from hotorder.formats import profdata
from hotorder.formats.profdata import Profdata
from hotorder.llvm import clang, tools
from hotorder.llvm.compile_commands import database_in, read_commands
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.symbols import FunctionKey
from hotorder.match.alignment import align
from hotorder.predict.driver import run_predictor
from hotorder.refresh import checks
from hotorder.refresh.builds import Build, Progress, compiled
from hotorder.refresh.counts import never_run
from hotorder.refresh.evidence import Measured
from hotorder.refresh.lineage import Lineage
from hotorder.refresh.report import Outcome, Report
from hotorder.refresh.summary import Basis, Entry, hot_guesses, shares, subdued, threshold
from hotorder.refresh.transfer import Aligner, transfer


def refresh_file(
    path: Path,
    databases: Sequence[Path],
    output: Path,
    predictor: Method,
    limits: checks.Tolerances,
    jobs: int,
    progress: Progress,
) -> Report:
    """`databases` are those of the old and the new build, or their folders."""
    tools.require("clang", "clang++", "llvm-profdata")
    databases = [*map(database_in, databases)]
    builds = [read_commands(database) for database in databases]
    protect(output, [path, *databases, *(command.source for build in builds for command in build)])
    clang.require_our_clang(builds[1])
    profile = profdata.read(path)
    with replacing(output) as draft, compiled(builds, profile.flags, jobs, progress) as (old, new):
        if profile.has_vtables:
            profile = profdata.read(path, old.vtables)
        result, report = refreshed(profile, old, new, predictor, limits.partial)
        if not limits.partial:
            ran = {key for key, record in result.records.items() if any(record.counters)}
            functions = [function for function in new.functions if function.key in ran]
            checks.require_final_folder(databases[1], builds[1], functions)
        checks.require_shares(report, limits)
        profdata.write(result, draft)
    return report


def refreshed(
    profile: Profdata,
    old: Build,
    new: Build,
    predictor: Method,
    partial: bool = False,
    match: Aligner = align,
) -> tuple[Profdata, Report]:
    """Records of code that neither build has, such as another library's, pass through."""
    lineage = Lineage(profile, old, new)
    if not partial:
        checks.require_fit(lineage)
    if not lineage.keys:
        raise HotorderError("the profile has no function of the old build")
    if not partial:
        checks.require_kinship(lineage)
    hot = threshold(profile.records.values())
    results = transfer(lineage, hot, _predicting(predictor), match)
    found = {function: _entry(function, lineage, results) for function in new.functions}
    entries = _passed_through(lineage) | {f.key: entry for f, (_, entry) in found.items() if entry}
    # clang calls it a mismatch when only another function of the same name has a record.
    recorded = {key.name for key in entries}
    for function in new.functions:
        if function.key not in entries and function.key.name in recorded:
            entries[function.key] = Entry(never_run(function), Basis.CARRIED)

    entries = subdued(entries, hot)
    removed = lineage.keys.keys() - set(lineage.originals.values()) - lineage.lost
    report = Report(
        [(function.key.name, outcome) for function, (outcome, _) in found.items()],
        sorted(function.key.name for function in removed),
        shares(entries.values()),
        hot_guesses(entries),
        list(dict.fromkeys([*old.failures.values(), *new.failures.values()])),
    )
    return profile._replace(records={key: entry.record for key, entry in entries.items()}), report


def _entry(
    new: Instrumented, lineage: Lineage, results: Mapping[Instrumented, tuple[Outcome, Measured]]
) -> tuple[Outcome, Entry | None]:
    old = lineage.originals.get(new, new)
    if new in lineage.fitting:
        return Outcome.KEPT, Entry(lineage.unchanged(lineage.fitting[new]), Basis.KEPT)
    if new in results:
        outcome, result = results[new]
        record, guessed = result.record, result.guessed_counters
    elif old in lineage.records:  # a pseudo count, which holds for the whole function
        outcome = Outcome.KEPT if old.key.hash == new.key.hash else Outcome.PROJECTED
        record, guessed = never_run(new, lineage.records[old].counters[0]), frozenset()
    else:
        return Outcome.UNPROFILED, None
    origin = Basis.KEPT if outcome is Outcome.KEPT else Basis.CARRIED
    entry = Entry(record, origin, guessed, is_new=outcome is Outcome.PREDICTED)
    renamed = old in lineage.records and old.key.symbol != new.key.symbol
    return Outcome.RENAMED if renamed else outcome, entry


def _passed_through(lineage: Lineage) -> dict[FunctionKey, Entry]:
    """Other libraries' records, and those of files that did not compile, where they still fit."""
    keys = lineage.unclaimed - set(lineage.fitting.values())
    keys |= {key for function, key in lineage.keys.items() if function in lineage.lost}
    names = {function.key.name for function in lineage.new.functions}
    return {
        key: Entry(lineage.unchanged(key), Basis.UNCHECKED)
        for key in sorted(keys)
        if key.name not in names
    }


def _predicting(predictor: Method) -> Callable[[Instrumented], Profile]:
    """Runs the predictor only on the files that turn out to need it."""
    predict = cache(lambda module: run_predictor(predictor, module))
    return lambda function: predict(function.module)[function.name]
