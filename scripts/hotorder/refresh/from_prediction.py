"""A snapshot of a build that never ran, from predicted probabilities and counts of calls.

Only the functions with a call that is worth inlining get counts. All others are marked warm, with
which clang keeps its own estimates. LLVM's probabilities find the few, so that only those cost the
time of a better predictor.

Predicted counts multiply along the call graph, so as they are, a few deep loops would be all that
is hot, and most of what really runs would be cold. Each function's counts are therefore scaled so
that its hottest block has only a root of its predicted count.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from hotorder.core.calls import call_counts
from hotorder.core.loops import find_loops
from hotorder.core.method import Method
from hotorder.core.profile import Profile, Profiles
from hotorder.formats.profdata import PSEUDO_COUNTS, Profdata, Record
from hotorder.llvm import workers
from hotorder.llvm.compilers import Toolchain
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.site_kinds import CALL_TARGETS
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View, Viewpoint
from hotorder.match.edited_functions import grouped
from hotorder.predict import PREDICTORS, cautious
from hotorder.predict.calls import POINTER, entry_counts
from hotorder.predict.driver import run_predictor
from hotorder.refresh.builds import Compiler
from hotorder.refresh.counts import zero_record
from hotorder.refresh.moves import Edit
from hotorder.refresh.records import with_record
from hotorder.refresh.snapshot import Stage
from hotorder.refresh.summary import hot_threshold
from hotorder.refresh.worth_inlining import calls_worth_inlining

IN_A_LOOP = 8
"""A call that is predicted to run so often is in a loop, of its own function or of a caller."""
MOST_BLOCKS = 200
EXPONENTS = (0.25, 0.35, 0.5, 0.7, 1)
"""Of a function's predicted count. The first is used with which few enough counters are hot."""
MOST_HOT = 12_500
"""With more hot counters LLVM takes the working set for large, and optimizes even warm code for
size: `-profile-summary-large-working-set-size-threshold`."""
HIGHEST_COUNT, LEAST_ENTRIES, MOST_ENTRIES = 2**40, 1e-6, 1e12
_, WARM = PSEUDO_COUNTS
"""The pseudo count with which clang compiles a function as it would without a profile."""

type _PerCall = Mapping[Instrumented, Profile]


def stage_of_prediction(
    toolchain: Toolchain, method: Method, compiler: Compiler, everywhere: bool = False
) -> Stage:
    """With `everywhere`, a function gets counts even if it has no call that is worth inlining."""
    build = compiler.build(toolchain, Viewpoint(View.IR))
    call = partial(workers.call, toolchain.llvm, min(compiler.jobs, len(toolchain.commands)))

    def by_llvm(module: Path, _: Set[str]) -> Profiles:
        return call(run_predictor, PREDICTORS["llvm"], module)

    per_call = _by_file(by_llvm, build.functions, compiler.jobs)
    chosen = [f for f in (per_call if everywhere else _callers(per_call)) if _is_predictable(f)]
    per_call |= _by_file(partial(call, cautious.predict, method), chosen, compiler.jobs)
    entries = _entries(per_call)
    for exponent in EXPONENTS:
        records = _records({function: per_call[function] for function in chosen}, entries, exponent)
        hot = hot_threshold(records.values())
        if sum(n >= hot for record in records.values() for n in record.counters) <= MOST_HOT:
            break
    warm = {function.key: zero_record(function, WARM) for function in build.functions}
    return Stage(Profdata([":ir"], warm | records), build)


def _by_file(
    predict: Callable[[Path, Set[str]], Profiles], functions: Collection[Instrumented], jobs: int
) -> dict[Instrumented, Profile]:
    def of_file(own: list[Instrumented]) -> list[tuple[Instrumented, Profile]]:
        profiles = predict(own[0].module, {function.name for function in own})
        return [(function, profiles[function.name]) for function in own]

    files = grouped(functions, lambda function: function.module).values()
    with ThreadPoolExecutor(jobs) as pool:
        return dict(pair for pairs in pool.map(of_file, files) for pair in pairs)


def _callers(per_call: _PerCall) -> list[Instrumented]:
    entries, frequencies = _entries(per_call), calls_worth_inlining(per_call)
    return [f for f, times in frequencies.items() if entries[f] * times >= IN_A_LOOP]


def _entries(per_call: _PerCall) -> dict[Instrumented, float]:
    """The roots are the functions that nothing calls, and in a library all that it exports."""
    named = grouped(per_call, lambda function: function.key.name)
    calls = defaultdict[Instrumented, dict[Instrumented | str, float]](dict)
    for function, profile in per_call.items():
        direct = call_counts(function.calls, profile)
        calls[function].update((f, times) for name, times in direct.items() for f in named[name])
        if sites := [site for site in function.sites if site.kind == CALL_TARGETS]:
            calls[function][POINTER] = sum(profile.blocks[site.block] for site in sites)
    called = {callee for callees in calls.values() for callee in callees}
    taken = [function for function in per_call if function.address_taken]
    roots = [
        function
        for function in sorted(per_call, key=lambda function: function.address_taken)
        if function not in called or not (named["main"] or function.static or function.inline)
    ]
    return entry_counts(calls, roots, taken)


def _is_predictable(function: Instrumented) -> bool:
    """Errors multiply along a path, so in a state machine or an interpreter some hot code would
    be cold. Nor was the model trained on so large a function."""
    return len(function) <= MOST_BLOCKS and not find_loops(function).irreducible(function)


def _records(
    per_call: _PerCall, entries: Mapping[Instrumented, float], exponent: float
) -> dict[FunctionKey, Record]:
    peaks = {
        function: (min(max(entries[function], LEAST_ENTRIES), MOST_ENTRIES) * max(profile.blocks))
        ** exponent
        for function, profile in per_call.items()
    }
    unit, records = HIGHEST_COUNT / max(peaks.values(), default=1), {}
    for function, profile in per_call.items():
        scaled = profile.scaled(unit * peaks[function] / max(profile.blocks))
        carried = with_record(Edit(function), scaled, frozenset(), lambda decision: {}, {})
        records[function.key] = carried.record
    return records
