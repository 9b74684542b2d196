"""From the old build's counts to the new build's, callers before callees."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from hotorder.core.cfg import Graph
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.llvm.counters import Counted
from hotorder.stale.align import Matching
from hotorder.stale.carry import Carrier, entries_of
from hotorder.stale.evidence import Evidence, Measured
from hotorder.stale.ledger import Entries, Ledger
from hotorder.stale.lineage import Lineage
from hotorder.stale.moves import Moves
from hotorder.stale.report import Outcome

ROUNDS = 3
"""A call that closes a cycle is heard of only in the next round."""
SETTLED = 0.01


type Matcher = Callable[[Counted, Counted], Matching]


def transfer(
    lineage: Lineage, hot: int, predict: Callable[[Counted], Profile], match: Matcher
) -> dict[Counted, tuple[Outcome, Measured]]:
    """The counts of each new function that anything can be said of. `hot` is the old threshold."""
    news, originals, renamed = lineage.new.functions, lineage.originals, lineage.renamed
    measured = {old: its for old, its in lineage.measured.items() if old not in lineage.lost}
    olds = {new: measured[old] for new, old in originals.items() if old in measured}
    matchings = {new: _matching(old, new, match) for new, old in olds.items()}
    moves = Moves(measured, olds, matchings, news, renamed)
    spare = Evidence(measured.values(), moves.is_spare)
    carrier = Carrier(Evidence(measured.values()), spare, hot, renamed, predict)
    ledger = Ledger(measured.values(), olds, news, renamed)
    results: dict[Counted, tuple[Outcome, Measured]] = {}

    for new, old in olds.items():
        if _is_unchanged(old.function, new, matchings[new]):
            result = Measured(new, old.record.renamed(renamed), old.profile)
            results[new] = Outcome.KEPT, result
            ledger.enter(result)

    # An unchanged function that never ran may have been inlined everywhere, and is no longer.
    idle = {new for new, (_, result) in results.items() if not any(result.profile.blocks)}
    order = [new for new in _callers_first(news, ledger.calls) if new in idle or new not in results]
    entered: dict[Counted, float] = {}
    for new in order * ROUNDS:
        original, edit, entries = olds.get(new), moves.edit(new), ledger.entries(new)
        usual = original.profile.blocks[0] if original else 0
        if new.address_taken and not usual and not entries.calls and new not in entered:
            edit = edit._replace(moves=moves.out_of_line(new))
            entries = Entries(entries_of(new, edit.moves))
        if new in idle and (entries.guessed or not entries.calls):
            continue
        if new in entered and not _is_correction(entries.calls, entered[new], usual):
            continue
        # Counts of 0 would have clang optimize a function for size, so no guess may give them.
        if original or entries.calls or (new not in originals and ledger.is_dead(new)):
            entered[new] = entries.calls
            if entries.guessed:
                entries = entries._replace(calls=min(entries.calls, hot))
            result = carrier.carry(edit, entries)
            results[new] = Outcome.PROJECTED if original else Outcome.PREDICTED, result
            ledger.enter(result, entries.seen)
        else:
            ledger.unknown.add(new)
    return results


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
    was, now = (Counter(f.cases.values()) for f in (old, new))
    if shapes[0] != shapes[1] or (was == now and old.cases != new.cases):
        return False
    return all(block == original for block, (original, _) in matching.items())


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
