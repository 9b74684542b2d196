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
    ledger = _Ledger(measured.values(), olds, news, renamed)
    results: dict[Counted, tuple[Outcome, Measured]] = {}

    def settle(outcome: Outcome, result: Measured) -> None:
        new = result.function
        if new in olds and originals[new].name != new.name:
            outcome = Outcome.RENAMED
        results[new] = outcome, result
        ledger.enter(result)

    matchings = {new: _matching(old, new, match) for new, old in olds.items()}
    for new, old in olds.items():
        if _is_unchanged(old.function, new, matchings[new]):
            settle(Outcome.KEPT, Measured(new, old.record.renamed(renamed), old.profile))

    changed = [new for new in _callers_first(news, ledger.calls) if new not in results]
    entered: dict[Counted, float] = {}
    for new in changed * ROUNDS:
        original, entries = olds.get(new), ledger.entries(new)
        usual = original.profile.blocks[0] if original else 0
        if new in entered and not _is_correction(entries, entered[new], usual):
            continue
        # Counts of 0 would have clang optimize a function for size, so no guess may give them.
        if original or entries or (new not in originals and ledger.is_dead(new)):
            entered[new] = entries
            result = carrier.carry(new, entries, original, matchings.get(new, {}))
            settle(Outcome.PROJECTED if original else Outcome.PREDICTED, result)
        elif new not in originals:
            ledger.unknown.add(new)
    return results


class _Ledger:
    """A function is entered as often as before, plus or minus the calls that came and went."""

    def __init__(
        self,
        measured: Iterable[Measured],
        olds: Mapping[Counted, Measured],
        news: Iterable[Counted],
        renamed: Mapping[str, str],
    ) -> None:
        self._olds = olds
        self._ran: dict[Counted, bool] = {}
        self._before, self._gained, self._indirect = (Counter[str]() for _ in range(3))
        self._callers = defaultdict(list)
        self.calls = {new: old.calls(renamed) for new, old in olds.items()}
        """What each function calls, which is what its original did until it is entered."""
        self.unknown: set[Counted] = set()
        """New functions that may run, though no call to them is seen."""
        for old in measured:
            self._gained.subtract(old.calls(renamed))
            for targets in old.record.renamed(renamed).values.get(CALL_TARGETS, ()):
                self._indirect.update(targets)
        for new, old in olds.items():
            self._before[new.key.name] += int(old.profile.blocks[0])
            self._gained.update(self.calls[new])
            self._ran[new] = any(old.profile.blocks)
        for new in news:
            for _, callee in new.calls:
                self._callers[callee].append(new)

    def enter(self, result: Measured) -> None:
        function = result.function
        self._gained.subtract(self.calls.get(function, {}))
        self.calls[function] = result.calls({})
        self._gained.update(self.calls[function])
        self._ran[function] = any(result.profile.blocks)
        self.unknown.discard(function)

    def entries(self, function: Counted) -> float:
        """Calls that may only have gone out of sight are not taken away."""
        name, before = function.key.name, self._before[function.key.name]
        if function not in self._olds or not before:
            return max(before + self._gained[name], 0)
        hidden = not self.unknown.isdisjoint(self._callers[name])
        least = before if hidden else min(before, self._indirect[name])
        own = self._olds[function].profile.blocks[0]  # copies of an inline function share a name
        return max(before + self._gained[name], least) * own / before

    def is_dead(self, function: Counted) -> bool:
        """Whether it is called, but only by functions that never ran."""
        callers = self._callers[function.key.name]
        return bool(callers) and not any(self._ran.get(caller, True) for caller in callers)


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
    shapes = [(f.key.hash, f.shape, f.counters) for f in (old, new)]
    return shapes[0] == shapes[1] and all(block == was for block, (was, _) in matching.items())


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
