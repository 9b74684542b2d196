"""Carrying the old build's counts over to all functions of the new build.

A function that is unchanged keeps the record of its *original*, its version in the old build. Any
other function needs an entry count (`entry_counts`) before its block counts can be solved for
(`carry_function`). Entry counts come from the block counts of callers, so callers go first.

A count is *guessed* if no old count confirms it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from hotorder.core.calls import callees_first
from hotorder.llvm.instrumented import Instrumented
from hotorder.match.alignment import Alignment, BlockMatch
from hotorder.match.edited_functions import grouped
from hotorder.refresh.carry_function import CarryContext, carry_function, implied_entries
from hotorder.refresh.counts import ProfiledFunction
from hotorder.refresh.decisions import DecisionCounts
from hotorder.refresh.entry_counts import CallTally, EntryCount
from hotorder.refresh.moves import Moves
from hotorder.refresh.pairing import FunctionPairing
from hotorder.refresh.predictions import Predictor, on_demand
from hotorder.refresh.report import Outcome

ROUNDS = 3
"""The passes over the call graph. In a cycle some callee comes before its caller, and learns of
that caller's calls only in the next pass."""
LEAST_CORRECTION = 0.01
"""A function is solved again only if its entry count improves by this fraction of the old one."""

type Aligner = Callable[[Instrumented, Instrumented], Alignment]
"""Matches the blocks of an old function and a new one."""
type CarriedFunctions = dict[Instrumented, tuple[Outcome, ProfiledFunction]]


def carry_program(
    pairing: FunctionPairing, hot: int, predictor: Predictor, align: Aligner
) -> CarriedFunctions:
    """The counts of each new function that anything is known of. `hot` is the old hot threshold."""
    originals, profiles = pairing.original_profiles, pairing.old_profiles.values()
    alignments = {new: _alignment(old, new, align) for new, old in originals.items()}
    moves, tally = Moves(pairing, alignments), CallTally(pairing)
    decisions = DecisionCounts(profiles), DecisionCounts(profiles, moves.may_have_moved)
    unmatched = (
        new
        for new in pairing.new.functions
        if new not in originals or any(originals[new].profile.blocks)
        if not new.conditions.keys() <= alignments.get(new, {}).keys()
    )
    context = CarryContext(*decisions, hot, pairing.new_names, on_demand(predictor, unmatched))

    results: CarriedFunctions = {}
    for new, old in originals.items():
        if _is_unchanged(old.function, new, alignments[new]):
            result = ProfiledFunction(new, old.record.renamed(pairing.new_names), old.profile)
            results[new] = Outcome.KEPT, result
            tally.update(result)

    # An unchanged function that never ran is looked at again. It may have been inlined into all
    # its callers, and be called now:
    #     - int tick(int i) { ... }
    #     + __attribute__((noinline)) int tick(int i) { ... }
    never_ran = {new for new, (_, result) in results.items() if not any(result.profile.blocks)}
    order = callers_first(pairing.new.functions, tally.calls)
    solved_for: dict[Instrumented, float] = {}  # the entry count of each function's last solution
    for new in [f for f in order if f in never_ran or f not in results] * ROUNDS:
        edit, entries = moves.edit(new), tally.entry_count(new)
        old_entries = edit.old.profile.blocks[0] if edit.old else 0
        # No call to it is known, but a pointer may now reach code that used to run inlined.
        if new.address_taken and not old_entries and not entries.calls and new not in solved_for:
            edit = edit._replace(moves=moves.take_inlined_copies(new))
            entries = EntryCount(implied_entries(new, edit.moves))
        # Its zeros were measured, so only calls that are no guess overrule them.
        if new in never_ran and (entries.guessed or not entries.calls):
            continue
        if new in solved_for and not _is_correction(entries.calls, solved_for[new], old_entries):
            continue
        # clang optimizes a function whose counts are 0 for size. So one with no old counts and no
        # known calls gets no record, unless it is new and all its callers are known not to run.
        if edit.old or entries.calls or (new not in pairing.originals and tally.is_dead(new)):
            solved_for[new] = entries.calls
            if entries.guessed:  # a guess may make a function hot, but only just
                entries = entries._replace(calls=min(entries.calls, hot))
            result = carry_function(edit, entries, context)
            results[new] = Outcome.PROJECTED if edit.old else Outcome.PREDICTED, result
            tally.update(result, entries.confirmed_fraction)
        else:
            tally.unprofiled.add(new)
    return results


def _is_correction(entries: float, previous: float, old_entries: float) -> bool:
    """Whether a function that was solved for `previous` entries should be solved for `entries`.

    In a recursive function more entries make more calls, which make more entries, so an error
    would grow with each pass. A count may therefore only leave 0, or move towards the old one.
    """
    if not previous:
        return entries > 0
    limit = abs(previous - old_entries) - LEAST_CORRECTION * old_entries
    return bool(old_entries) and abs(entries - old_entries) < limit


def _alignment(old: ProfiledFunction, new: Instrumented, align: Aligner) -> Alignment:
    """Skips the search if the code is identical, or if the original has no counts to carry."""
    if old.function.has_code_of(new):
        return {block: BlockMatch(block, 1.0) for block in new.blocks_with_code}
    return align(old.function, new) if any(old.profile.blocks) else {}


def _is_unchanged(old: Instrumented, new: Instrumented, alignment: Alignment) -> bool:
    """Whether each counter still counts the same code, so that the old record can be kept.

    An equal hash is not enough, as it covers only the shape of the CFG. It stays the same when the
    constants of a `switch` are permuted, or when two successors change places:

        - if (i < 90) often(); else rarely();
        + if (i >= 90) rarely(); else often();
    """
    if old.shape != new.shape:
        return False
    permuted = old.cases != new.cases and Counter(old.cases.values()) == Counter(new.cases.values())
    return not permuted and all(block == match.old_block for block, match in alignment.items())


def callers_first(
    functions: Sequence[Instrumented], called_before: Mapping[Instrumented, Iterable[str]]
) -> list[Instrumented]:
    """A reverse postorder of the call graph, searched first from the functions that nothing calls.

    `called_before` adds the callees of the old run, which include the targets of indirect calls.
    """
    named = grouped(functions, lambda function: function.key.name)
    names = {f: [*(site.callee for site in f.calls), *called_before.get(f, ())] for f in functions}
    callees = {f: [callee for name in names[f] for callee in named[name]] for f in functions}
    called = set[Instrumented]().union(*callees.values())
    return callees_first({f: callees[f] for f in sorted(functions, key=called.__contains__)})[::-1]
