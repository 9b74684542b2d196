"""The driver of `refresh`: from a stale profile and two builds to a profile for the newer build.

`refresh_file` handles the files and the compiler. `refreshed` runs the steps that the package's
docstring lists, and decides which *record* (a function's entry in the profile) is written for each
function. The *original* of a new function is its version in the old build.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import protect, replacing
from hotorder.core.method import Method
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
from hotorder.refresh.carry_function import Predict
from hotorder.refresh.carry_program import Aligner, CarriedFunctions, carry_program
from hotorder.refresh.counts import zero_record
from hotorder.refresh.pairing import FunctionPairing
from hotorder.refresh.report import Outcome, Report
from hotorder.refresh.summary import OutputRecord, hot_guesses, hot_threshold, limit_guesses, shares


def refresh_file(
    path: Path,
    databases: Sequence[Path],
    output: Path,
    predictor: Method,
    limits: checks.Tolerances,
    jobs: int,
    progress: Progress,
) -> Report:
    """Refresh the profile at `path`. `output` is written only if all checks pass.

    `databases` are the compile_commands.json of the old and the new build, or their folders.
    """
    tools.require("clang", "clang++", "llvm-profdata")
    databases = [*map(database_in, databases)]
    builds = [read_commands(database) for database in databases]
    protect(output, [path, *databases, *(command.source for build in builds for command in build)])
    clang.require_our_clang(builds[1])
    profile = profdata.read(path)
    with replacing(output) as draft, compiled(builds, profile.flags, jobs, progress) as (old, new):
        # The file has only hashes for the names of vtables, and the old build now supplies those.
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
    """The profile for the `new` build, and the report on it.

    `predictor` estimates the branches of new code, and `match` pairs the blocks of two functions.
    `partial` skips the checks that the profile was made from the `old` build.
    """
    pairing = FunctionPairing(profile, old, new)
    if not partial:
        checks.require_same_version(pairing)
    if not pairing.records:
        raise HotorderError("the profile has no function of the old build")
    if not partial:
        checks.require_same_program(pairing)
    hot = hot_threshold(profile.records.values())
    carried = carry_program(pairing, hot, _lazily(predictor), match)
    found = {function: _output_of(function, pairing, carried) for function in new.functions}
    outputs = _passed_through(pairing) | {f.key: out for f, (_, out) in found.items() if out}
    # Functions may share a name, as do copies of an inline function that differ by what was inlined
    # into them. If only some have a record, clang warns of a hash mismatch for the others.
    recorded = {key.name for key in outputs}
    for function in new.functions:
        if function.key not in outputs and function.key.name in recorded:
            outputs[function.key] = OutputRecord(zero_record(function), "carried")

    limit_guesses(outputs, hot)
    removed = pairing.records.keys() - set(pairing.originals.values()) - pairing.uncompiled
    report = Report(
        [(function.key.name, outcome) for function, (outcome, _) in found.items()],
        sorted(function.key.name for function in removed),
        shares(outputs.values()),
        hot_guesses(outputs),
        list(dict.fromkeys([*old.failures.values(), *new.failures.values()])),
    )
    return profile._replace(records={key: out.record for key, out in outputs.items()}), report


def _output_of(
    new: Instrumented, pairing: FunctionPairing, carried: CarriedFunctions
) -> tuple[Outcome, OutputRecord | None]:
    """What to report of a new function, and its record if it gets one."""
    old = pairing.originals.get(new, new)
    if new in pairing.up_to_date:  # the profile already has a record that fits it
        return Outcome.KEPT, OutputRecord(pairing.with_new_names(pairing.up_to_date[new]), "kept")
    if new in carried:
        outcome, result = carried[new]
        record, guessed = result.record, result.guessed_counters
    elif old in pairing.records:
        # The original has a pseudo count: its first counter says "hot" or "warm" of the whole
        # function, which holds after an edit too.
        outcome = Outcome.KEPT if old.key.hash == new.key.hash else Outcome.PROJECTED
        record, guessed = zero_record(new, pairing.records[old].counters[0]), frozenset()
    else:
        return Outcome.UNPROFILED, None
    is_kept, is_new = outcome is Outcome.KEPT, outcome is Outcome.PREDICTED
    output = OutputRecord(record, "kept" if is_kept else "carried", guessed, is_new)
    renamed = old in pairing.records and old.key.symbol != new.key.symbol
    return Outcome.RENAMED if renamed else outcome, output


def _passed_through(pairing: FunctionPairing) -> dict[FunctionKey, OutputRecord]:
    """The records of other libraries and of files that did not compile, which are copied unchecked.

    One that has the name of a new function is left out, as it is of another version of that.
    """
    keys = pairing.unmatched_keys - set(pairing.up_to_date.values())
    keys |= {key for old, key in pairing.record_keys.items() if old in pairing.uncompiled}
    names = {function.key.name for function in pairing.new.functions}
    others = sorted(key for key in keys if key.name not in names)
    return {key: OutputRecord(pairing.with_new_names(key), "unchecked") for key in others}


def _lazily(predictor: Method) -> Predict:
    """Runs the predictor only on the files that turn out to need it, and once on each."""
    predict = cache(lambda module: run_predictor(predictor, module))
    return lambda function: predict(function.module)[function.name]
