"""From the old build's counts to the new build's, callers before callees."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from hotorder.core.calls import callees_first
from hotorder.core.profile import Profile
from hotorder.llvm.instrumented import Instrumented
from hotorder.match.alignment import Alignment
from hotorder.match.edited_functions import grouped
from hotorder.refresh.carry import Carrier, entries_of
from hotorder.refresh.evidence import Evidence, Measured
from hotorder.refresh.ledger import Entries, Ledger
from hotorder.refresh.lineage import Lineage
from hotorder.refresh.moves import Moves
from hotorder.refresh.report import Outcome

ROUNDS = 3
"""A call that closes a cycle is heard of only in the next round."""
SETTLED = 0.01


type Aligner = Callable[[Instrumented, Instrumented], Alignment]


def transfer(
    lineage: Lineage, hot: int, predict: Callable[[Instrumented], Profile], match: Aligner
) -> dict[Instrumented, tuple[Outcome, Measured]]:
    """The counts of each new function that anything can be said of. `hot` is the old threshold."""
    news, originals, renamed = lineage.new.functions, lineage.originals, lineage.renamed
    measured = {old: its for old, its in lineage.measured.items() if old not in lineage.lost}
    olds = {new: measured[old] for new, old in originals.items() if old in measured}
    matchings = {new: _matching(old, new, match) for new, old in olds.items()}
    moves = Moves(measured, olds, matchings, news, renamed)
    spare = Evidence(measured.values(), moves.is_spare)
    carrier = Carrier(Evidence(measured.values()), spare, hot, renamed, predict)
    ledger = Ledger(measured.values(), olds, news, renamed)
    results: dict[Instrumented, tuple[Outcome, Measured]] = {}

    for new, old in olds.items():
        if _is_unchanged(old.function, new, matchings[new]):
            result = Measured(new, old.record.renamed(renamed), old.profile)
            results[new] = Outcome.KEPT, result
            ledger.enter(result)

    # An unchanged function that never ran may have been inlined everywhere, and is no longer.
    idle = {new for new, (_, result) in results.items() if not any(result.profile.blocks)}
    order = [new for new in _callers_first(news, ledger.calls) if new in idle or new not in results]
    entered: dict[Instrumented, float] = {}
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


def _matching(old: Measured, new: Instrumented, match: Aligner) -> Alignment:
    function = old.function
    if (function.tokens, function.successors) == (new.tokens, new.successors):
        return {block: (block, 1.0) for block, tokens in enumerate(new.tokens) if tokens}
    return match(function, new) if any(old.profile.blocks) else {}


def _is_unchanged(old: Instrumented, new: Instrumented, matching: Alignment) -> bool:
    """Whether each counter counts what it did. The hash alone misses arms that swapped places."""
    shapes = [(f.key.hash, f.shape, f.counters) for f in (old, new)]
    was, now = (Counter(f.cases.values()) for f in (old, new))
    if shapes[0] != shapes[1] or (was == now and old.cases != new.cases):
        return False
    return all(block == original for block, (original, _) in matching.items())


def _callers_first(
    functions: Sequence[Instrumented], more: Mapping[Instrumented, Iterable[str]]
) -> list[Instrumented]:
    """The reverse postorder of the call graph. `more` has callees besides the direct ones."""
    named = grouped(functions, lambda function: function.key.name)
    names = {f: [*(site.callee for site in f.calls), *more.get(f, ())] for f in functions}
    callees = {f: [callee for name in names[f] for callee in named[name]] for f in functions}
    called = set[Instrumented]().union(*callees.values())
    return callees_first({f: callees[f] for f in sorted(functions, key=called.__contains__)})[::-1]
