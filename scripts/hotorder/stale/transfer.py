"""From the old build's counts to the new build's, callers before callees."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from hotorder.core.cfg import Graph
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.llvm.counters import Counted
from hotorder.llvm.profdata import CALL_TARGETS
from hotorder.stale.align import Matching
from hotorder.stale.carry import Carrier
from hotorder.stale.evidence import Evidence, Measured
from hotorder.stale.report import Outcome

ROUNDS = 3
"""A call that closes a cycle is heard of only in the next round."""
SETTLED = 0.01


type Matcher = Callable[[Counted, Counted], Matching]


def transfer(
    measured: Mapping[Counted, Measured],
    news: Sequence[Counted],
    originals: Mapping[Counted, Counted],
    predict: Callable[[Counted], Profile],
    match: Matcher,
) -> dict[Counted, tuple[Outcome, Measured]]:
    """The counts of each new function that anything can be said of."""
    renamed = {old.key.name: new.key.name for new, old in originals.items()}
    carrier = Carrier(Evidence(measured.values()), renamed, predict)
    olds = {new: measured[old] for new, old in originals.items() if old in measured}

    results, matchings = {}, {}
    for new, old in olds.items():
        matchings[new] = _matching(old, new, match)
        if _is_unchanged(old.function, new, matchings[new]):
            results[new] = Measured(new, old.record.renamed(renamed), old.profile)
    kept = set(results)

    # A function is entered as often as before, plus or minus the calls that came and went.
    def old_calls(old: Measured) -> Counter[str]:
        return _calls(old, lambda name: renamed.get(name, name))

    before: dict[str, float] = defaultdict(float)
    for new, old in olds.items():
        before[new.key.name] += old.profile.blocks[0]
    gained, calls = Counter[str](), {new: old_calls(old) for new, old in olds.items()}
    for gone in measured.keys() - set(originals.values()):
        gained.subtract(old_calls(measured[gone]))

    def settle(new: Counted, result: Measured) -> None:
        results[new] = result
        gained.subtract(calls.get(new, {}))
        calls[new] = _calls(result, str)
        gained.update(calls[new])

    for new in kept:
        settle(new, results[new])
    changed = [new for new in _callers_first(news, calls) if new not in kept]
    entered: dict[Counted, float] = {}
    for _ in range(ROUNDS):
        for new in changed:
            original, name = olds.get(new), new.key.name
            entries = max(before[name] + gained[name], 0)
            if original and before[name]:
                entries *= original.profile.blocks[0] / before[name]
            usual = original.profile.blocks[0] if original else 0
            if new not in entered or _is_correction(entries, entered[new], usual):
                entered[new] = entries
                settle(new, carrier.carry(new, entries, original, matchings.get(new, {})))

    def outcome(new: Counted) -> Outcome:
        if new not in olds:
            return Outcome.PREDICTED
        if originals[new].name != new.name:
            return Outcome.RENAMED
        return Outcome.KEPT if new in kept else Outcome.PROJECTED

    # Counts of 0 would have clang optimize a function for size, so a guess must not give them.
    callers = defaultdict(list)
    for new in news:
        for callee in calls[new]:
            callers[callee].append(new)
    for new in (new for new in changed if new not in olds and not entered[new]):
        ran = [c not in results or any(results[c].profile.blocks) for c in callers[new.key.name]]
        if new in originals or not ran or any(ran):
            del results[new]
    return {new: (outcome(new), result) for new, result in results.items()}


def _is_correction(entries: float, earlier: float, usual: float) -> bool:
    """Around a cycle a guess would feed itself, so a count may only move back to the old one."""
    if not earlier:
        return entries > 0
    return bool(usual) and abs(entries - usual) < abs(earlier - usual) - SETTLED * usual


def _matching(old: Measured, new: Counted, match: Matcher) -> Matching:
    function = old.function
    if (function.marks, function.successors) == (new.marks, new.successors):
        return {block: (block, 1.0) for block, marks in enumerate(new.marks) if marks}
    return match(function, new) if any(old.profile.blocks) else {}


def _is_unchanged(old: Counted, new: Counted, matching: Matching) -> bool:
    """Whether each counter counts what it did. The hash alone misses arms that swapped places."""
    shapes = [(f.key.hash, f.successors, f.counters) for f in (old, new)]
    return shapes[0] == shapes[1] and all(block == was for block, (was, _) in matching.items())


def _calls(measured: Measured, name: Callable[[str], str]) -> Counter[str]:
    """How often a function calls each other one, directly or not."""
    calls = Counter[str]()
    for block, callee in measured.function.calls:
        calls[name(callee)] += int(measured.profile.blocks[block])
    for site in measured.record.values.get(CALL_TARGETS, ()):
        for callee, count in site.items():
            calls[name(callee)] += count
    return calls


def _callers_first(
    functions: Sequence[Counted], more: Mapping[Counted, Iterable[str]]
) -> list[Counted]:
    """The reverse postorder of the call graph. `more` has callees besides the direct ones."""
    numbers = defaultdict(list)
    for number, function in enumerate(functions, start=1):
        numbers[function.key.name].append(number)
    names = [[*(callee for _, callee in f.calls), *more.get(f, ())] for f in functions]
    callees = [tuple({n: 0 for name in called for n in numbers[name]}) for called in names]
    called = {number for targets in callees for number in targets}
    roots = sorted(range(1, len(functions) + 1), key=called.__contains__)
    graph = Graph("", ("", *(f.name for f in functions)), (tuple(roots), *callees))
    return [functions[number - 1] for number in find_loops(graph).order[1:]]
