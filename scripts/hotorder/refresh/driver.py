"""The driver of `refresh`: from a snapshot and a new build to the profile that this needs.

`refresh_file` handles the files and the compiler. `refreshed` carries one stage over, and decides
which *record* (a function's entry in the profile) each function gets. The *original* of a new
function is its version in the old build.
"""

from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import protect, replacing
from hotorder.formats import lcov, profdata, sample
from hotorder.formats.profdata import Profdata
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import database_in, read_commands
from hotorder.llvm.compilers import Toolchain, toolchain_of
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View, Viewpoint
from hotorder.match.alignment import align
from hotorder.refresh import checks
from hotorder.refresh.builds import Build, Compiler
from hotorder.refresh.carry_program import Aligner, CarriedFunctions, carry_program
from hotorder.refresh.counts import zero_record
from hotorder.refresh.inputs import Input, second_viewpoint, take_snapshot
from hotorder.refresh.outputs import as_coverage, as_samples
from hotorder.refresh.pairing import FunctionPairing
from hotorder.refresh.predictions import Predictor, predictor_for
from hotorder.refresh.report import Outcome, Report, Shares
from hotorder.refresh.snapshot import Stage, kind_of
from hotorder.refresh.summary import OutputRecord, hot_guesses, hot_threshold, limit_guesses, shares

VIEWS = {"frontend": View.FRONTEND, "sample": View.SAMPLE, "lcov": View.SOURCE}
"""For each kind of output that does not begin with `View.IR`."""
_KNOW_PSEUDO = (View.IR, View.CS)
"""clang's front end would take a pseudo count for a count of 2^64 calls."""


def refresh_file(
    given: Input,
    old: Path,
    new: Path,
    output: Path,
    limits: checks.Tolerances,
    compiler: Compiler,
) -> Report:
    """Refresh a profile. `output` is written only if all checks pass."""
    database = database_in(new)
    toolchain = toolchain_of(read_commands(database))
    protect(output, [*given.paths, *given.binaries, database, database_in(old)])
    protect(output, [command.source for command in toolchain.commands])
    compiler.expected += len(toolchain.commands)
    with replacing(output) as draft:
        snapshot = take_snapshot(given, old, compiler, limits.partial)
        protect(output, {function.source for function in snapshot[0].build.functions})
        checks.require_writable(kind := given.kind or kind_of(snapshot), toolchain.commands)
        predict = predictor_for(given.predictor, toolchain.llvm)
        view = VIEWS.get(kind, View.IR)
        if given.paths or view is not View.IR:
            stage, report = _first_stage(snapshot[0], view, toolchain, compiler, predict)
        else:  # a prediction is of the new build already
            stage, failures = snapshot[0], [*snapshot[0].build.failures.values()]
            report = Report([], [], Shares(0, 0, 100, 0), [], failures)
        if not limits.partial and stage.build.view is View.IR:
            ran = {key for key, record in stage.profile.records.items() if any(record.counters)}
            functions = [function for function in stage.build.functions if function.key in ran]
            checks.require_final_folder(database, toolchain.commands, functions)
        checks.require_shares(report, limits)
        profile = stage.profile
        if kind == "cs":
            later = compiler.build(toolchain, second_viewpoint(profile, toolchain, compiler))
            source = snapshot[1] if snapshot[1:] and snapshot[1].profile.records else stage
            profile = profile.with_second_stage(refreshed(source, later, predict)[0])
        with tools.CHOSEN.set(toolchain.llvm):
            if kind == "lcov":
                lcov.write(as_coverage(stage.profiled()), draft)
            elif kind == "sample":
                sample.write(as_samples(stage.profiled()), draft)
            else:
                profdata.write(profile, draft)
    return report


def _first_stage(
    old: Stage, view: View, toolchain: Toolchain, compiler: Compiler, predict: Predictor
) -> tuple[Stage, Report]:
    same_view = old.build.view is view
    build = compiler.build(toolchain, Viewpoint(view, old.profile.options if same_view else ()))
    profile, report = refreshed(old, build, predict)
    header = profile.header if same_view else [":ir"] * (view is View.IR)
    return Stage(profile._replace(header=header), build), report


def refreshed(
    old: Stage, new: Build, predict: Predictor, match: Aligner = align
) -> tuple[Profdata, Report]:
    """The records for the `new` build, and the report on them.

    `predict` estimates the branches of new code, and `match` pairs the blocks of two functions.
    """
    profile, same_view = old.profile, old.build.view is new.view
    if not same_view:  # the records of other libraries are of no use as another kind
        own = {key: profile.records[key] for key in old.pairing().record_keys.values()}
        profile = profile._replace(records=own)
    inlined_alike = same_view and old.build.pipeline == new.pipeline and new.view is not View.CS
    pairing = FunctionPairing(profile, old.build, new, by_code=inlined_alike)
    hot = hot_threshold(profile.records.values())
    if inlined_alike:
        carried = carry_program(pairing, hot, predict, match)
    else:
        from hotorder.refresh.projection import project_program

        carried = project_program(pairing, hot, predict)
    if not (carried or pairing.up_to_date or pairing.originals):
        raise HotorderError("the profile has no function of the new build")
    found = {function: _output_of(function, pairing, carried) for function in new.functions}
    outputs = _passed_through(pairing) if same_view else {}
    outputs |= {function.key: output for function, (_, output) in found.items() if output}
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
        list(dict.fromkeys([*old.build.failures.values(), *new.failures.values()])),
        old.sampling,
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
    elif old in pairing.records and pairing.records[old].is_pseudo and new.view in _KNOW_PSEUDO:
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
