"""A snapshot of a build that never ran, from predicted probabilities and counts of calls.

clang inlines far more at calls that a profile makes hot, and optimizes for size what it makes cold.
Predicted counts multiply along the call graph, so as they are, a few deep loops would be all that
is hot, and most of what really runs would be cold. Each function's counts are therefore scaled so
that its hottest block has only a root of its predicted count.
"""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from hotorder.core.calls import call_counts
from hotorder.core.loops import find_loops
from hotorder.core.method import Method
from hotorder.core.profile import Profile
from hotorder.formats.profdata import PSEUDO_COUNTS, Profdata, Record
from hotorder.llvm import workers
from hotorder.llvm.compilers import Toolchain
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.site_kinds import CALL_TARGETS
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.tools import Installation
from hotorder.llvm.views import View, Viewpoint
from hotorder.match.edited_functions import grouped
from hotorder.predict import cautious
from hotorder.predict.calls import POINTER, entry_counts
from hotorder.predict.learned.examples import MOST_BLOCKS
from hotorder.refresh.builds import Build, Compiler
from hotorder.refresh.counts import zero_record
from hotorder.refresh.moves import Edit
from hotorder.refresh.records import with_record
from hotorder.refresh.snapshot import Stage
from hotorder.refresh.summary import hot_threshold

EXPONENTS = (0.25, 0.35, 0.5, 0.7, 1)
"""Of a function's predicted count. The first is used with which few enough counters are hot."""
MOST_HOT = 12_500
"""With more hot counters LLVM takes the working set for large, and optimizes even warm code for
size: `-profile-summary-large-working-set-size-threshold`."""
HIGHEST_COUNT, LEAST_ENTRIES, MOST_ENTRIES = 2**40, 1e-6, 1e12
_, WARM = PSEUDO_COUNTS
"""The pseudo count with which clang compiles a function as it would without a profile."""

type _PerCall = Mapping[Instrumented, Profile]


def stage_of_prediction(toolchain: Toolchain, method: Method, compiler: Compiler) -> Stage:
    build = compiler.build(toolchain, Viewpoint(View.IR))
    per_call = _per_call(build, method, toolchain.llvm, compiler.jobs)
    entries = _entries(per_call)
    for exponent in EXPONENTS:
        records = _records(per_call, entries, exponent)
        hot = hot_threshold(records.values())
        counts = (n for record in records.values() if not record.is_pseudo for n in record.counters)
        if sum(count >= hot for count in counts) <= MOST_HOT:
            break
    return Stage(Profdata([":ir"], records), build)


def _per_call(build: Build, method: Method, llvm: Installation, jobs: int) -> _PerCall:
    files = grouped(build.functions, lambda function: function.module).values()

    def of_file(functions: list[Instrumented]) -> list[tuple[Instrumented, Profile]]:
        question = method, functions[0].module, {function.name for function in functions}
        profiles = workers.call(llvm, min(jobs, len(files)), cautious.predict, *question)
        return [(function, profiles[function.name]) for function in functions]

    with ThreadPoolExecutor(jobs) as pool:
        return {
            function: profile for pairs in pool.map(of_file, files) for function, profile in pairs
        }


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


def _is_left_alone(function: Instrumented) -> bool:
    """Errors multiply along a path, so in a state machine or an interpreter some hot code would
    be cold. Nor was the model trained on so large a function."""
    return len(function) > MOST_BLOCKS or bool(find_loops(function).irreducible(function))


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
        if _is_left_alone(function):
            records[function.key] = zero_record(function, WARM)
            continue
        scaled = profile.scaled(unit * peaks[function] / max(profile.blocks))
        carried = with_record(Edit(function), scaled, frozenset(), lambda decision: {}, {})
        records[function.key] = carried.record
    return records
