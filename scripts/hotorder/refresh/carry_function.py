"""The block and edge counts of one edited or new function, given how often it is entered.

What the old run says of the function is stated as soft constraints, and `flow.fit` finds the
conserved flow that misses them least. Their weights decide where they disagree. Mostly, from the
heaviest:

1. The entry count.
2. Each callee is called as often as by the *original*, the function's version in the old build.
3. A block or edge that matches an old one runs as often as that did.
4. Each branch splits its flow by some probabilities. This shapes the code between matched blocks.

Old counts are scaled by the ratio of the new entry count to the old one. A count that no old count
is close to (within `CONFIRMING_FACTOR`) is *guessed*. guesses.py finds those and keeps them low,
and records.py turns the result into the record that clang reads.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from hotorder.core.cfg import Edge
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.flow.constraints import SoftConstraint, branch_ratio
from hotorder.flow.fit import fit
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.site_kinds import CALL_TARGETS
from hotorder.refresh.counts import ProfiledFunction
from hotorder.refresh.decisions import Borrow, DecisionCounts, branch_decision, site_decision
from hotorder.refresh.entry_counts import EntryCount
from hotorder.refresh.guesses import CONFIRMING_FACTOR, OldCounts, cap_guesses
from hotorder.refresh.matched_counts import MatchedCount, matched_counts
from hotorder.refresh.moves import Edit, Move
from hotorder.refresh.predictions import Predict
from hotorder.refresh.records import with_record

# The weights are relative to that of a perfectly matched block's count, which is 1.
ENTRY_WEIGHT = 1e5
"""Of the entry count, which nothing else should overrule."""
SAME_CALLS_WEIGHT, CHANGED_CALLS_WEIGHT = 2, 0.1
"""Of the number of calls to a callee, if it has as many call sites as before, and if it has not."""
MATCHED_WEIGHT, BORROWED_WEIGHT, PREDICTED_WEIGHT = 0.5, 0.2, 0.02
"""Of a branch's probabilities, by where they come from: see `_branch_constraints`."""
MOVED_DISCOUNT = 0.3
"""Multiplies the weight of a count from another function, where a match is less certain."""
LIKELY_BIAS = 0.1
"""Makes flow that must depart from a branch's probabilities prefer a likely successor to an
unlikely one, such as a landing pad. It is the most by which the cost of a miss is skewed."""
INDIRECT = ""
"""Stands for the callee of every indirect call."""

type MatchedCounts = dict[int | Edge, MatchedCount]
"""For each block and edge of a new function that matches an old one, that one's count."""


class CarryContext(NamedTuple):
    """What is known of the whole program, and is the same for each function."""

    decisions: DecisionCounts
    """How each branch and value-profiling site of the old build went."""
    moved_decisions: DecisionCounts
    """The same, only for old blocks whose runs may now happen in another function."""
    hot: int
    """The old profile's hot threshold."""
    new_names: Mapping[str, str]
    """The new name of each old function."""
    predict: Predict


def carry_function(edit: Edit, entries: EntryCount, context: CarryContext) -> ProfiledFunction:
    """The counts and the record of `edit.new`."""
    new = edit.new
    borrow = DecisionCounts([edit.old] if edit.old else []).before(context.decisions)
    constraints, matched, old_counts = _count_constraints(edit, entries.calls, context)
    if any(constraint.total for constraint in constraints):
        branches = (block for block, targets in enumerate(new.successors) if len(targets) > 1)
        ratios = {b: _branch_constraints(new, b, matched, borrow, context) for b in branches}
        profile = fit(new, [*constraints, *chain.from_iterable(ratios.values())])
        # If nothing matched, only its loops are capped, and summary.py may scale it as a whole.
        profile, confirmed = cap_guesses(
            edit, profile, constraints, ratios, old_counts, context.hot, all_new=not matched
        )
    else:  # nothing says that any of it runs
        profile, confirmed = Profile.zero(new), set(range(len(new)))
    guessed = frozenset(b for b in range(len(new)) if entries.guessed or b not in confirmed)
    return with_record(edit, profile, guessed, borrow, context.new_names)


def implied_entries(new: Instrumented, moves: Sequence[Move]) -> float:
    """How often a function is entered if the blocks that moved into it run as often as they did."""
    counts = (each for move in moves for each in matched_counts(move.source, new, move.alignment))
    constraints = [count.constraint() for count in counts]
    return fit(new, constraints).blocks[0] if constraints else 0


def _count_constraints(
    edit: Edit, entries: float, context: CarryContext
) -> tuple[list[SoftConstraint], MatchedCounts, OldCounts]:
    """Constraints 1 to 3 of the list above, and the matched counts behind them.

    The third result has the old counts by which `guesses` will tell confirmed counts from guessed.
    """
    new, old = edit.new, edit.old
    constraints = [SoftConstraint({0: 1}, entries, ENTRY_WEIGHT)]
    matched: MatchedCounts = {}
    old_counts = OldCounts({}, dict(_moved_runs(new, context.moved_decisions)))
    if old and any(old.profile.blocks):
        # The original can have counts and no entries, if the run ended inside it, as by `exit()`.
        scale = entries / old.profile.blocks[0] if old.profile.blocks[0] else 1
        depth = find_loops(new).depth
        for match in matched_counts(old, new, edit.alignment):
            item = match.item
            matched[item] = match
            constraints.append(match.constraint(scale))
            # New calls need not loop as long as the old ones did, so in a loop an old count that
            # is scaled far up confirms nothing, and `guesses` caps the loop:
            #       clear(40000);
            #     + for (i = 0; i < 50000; i++) clear(0);
            in_loop = depth(item if isinstance(item, int) else item[0])
            trusted = min(scale, CONFIRMING_FACTOR) if in_loop else scale
            old_counts.expected[item] = match.old_count * trusted
        for call in _call_constraints(old, new, scale, context.new_names):
            constraints.append(call)
            # The one block that calls a callee has an expected count, even if it is not matched.
            # With no match to back it, that is trusted only while the entries grew little.
            alone = len(call.terms) == 1 and call.weight == SAME_CALLS_WEIGHT
            if alone and scale <= CONFIRMING_FACTOR:
                ((block, sites),) = call.terms.items()
                old_counts.expected[block] = call.total / sites
    for move in edit.moves:
        for match in matched_counts(move.source, new, move.alignment):
            matched[match.item] = match
            old_counts.moved[match.item] = max(match.old_count, old_counts.moved.get(match.item, 0))
            # If it is unknown how many runs moved, the match gives only branch probabilities.
            # Nor may it make a function run that is never entered.
            if move.fraction and entries:
                constraints.append(match.constraint(move.fraction, MOVED_DISCOUNT))
    return constraints, matched, old_counts


def _moved_runs(new: Instrumented, moved: DecisionCounts) -> Iterator[tuple[int | Edge, float]]:
    """How often the text of each branch and site ran in old code that may have moved here.

    That number is given for its block, and for each edge of a branch, as an upper bound on each.
    """
    for block, targets in enumerate(new.successors):
        if runs := moved.runs(branch_decision(new, block)):
            yield block, runs
            yield from (((block, target), runs) for target in targets)
    for site in new.sites:
        if runs := moved.runs(site_decision(new, site)):
            yield site.block, runs


def _branch_constraints(
    new: Instrumented, block: int, matched: MatchedCounts, borrow: Borrow, context: CarryContext
) -> list[SoftConstraint]:
    """That a branch splits its flow by the best probabilities at hand.

    Those are the old counts of its edges if all are matched and some ran, else the probabilities
    that a branch with the same source text had in the old run, else the static predictor's.
    """
    edges = [(block, target) for target in new.successors[block]]
    counts = [matched[edge].old_count for edge in edges if edge in matched]
    if len(counts) == len(edges) and any(counts):
        weight = MATCHED_WEIGHT * matched[block].weight
    elif borrowed := borrow(branch_decision(new, block)):
        counts, weight = [borrowed[str(i)] for i in range(len(edges))], BORROWED_WEIGHT
    elif block in matched and not matched[block].old_count:  # not worth running the predictor for
        counts, weight = [1] * len(edges), PREDICTED_WEIGHT
    else:
        counts, weight = [context.predict(new).edges[edge] for edge in edges], PREDICTED_WEIGHT
    return branch_ratio(new, block, counts, weight, LIKELY_BIAS)


def _call_constraints(
    old: ProfiledFunction, new: Instrumented, scale: float, new_names: Mapping[str, str]
) -> Iterator[SoftConstraint]:
    """That the blocks which call a callee together make `scale` times the calls of the original.

    This outweighs a matched block, since a wrong match that left a call cold would leave the callee
    and all below it cold too. It weighs little if the edit added or removed a call site. The old
    calls include the profiled targets of indirect calls. So a callee that had no direct call site
    was reached through a pointer, and gets the full weight:

        - table[i](x);
        + if (i) odd(x); else even(x);
    """
    calls, old_sites = old.calls(new_names), _call_blocks(old.function, new_names)
    if old_sites[INDIRECT]:
        calls[INDIRECT] = sum(int(old.profile.blocks[block]) for block in old_sites[INDIRECT])
    for callee, blocks in _call_blocks(new, {}).items():
        if callee in calls:
            same = len(old_sites[callee]) in (0, len(blocks))
            weight = SAME_CALLS_WEIGHT if same else CHANGED_CALLS_WEIGHT
            yield SoftConstraint({**Counter(blocks)}, scale * calls[callee], weight)


def _call_blocks(function: Instrumented, new_names: Mapping[str, str]) -> dict[str, list[int]]:
    """For each callee, the block of each call to it."""
    blocks = defaultdict(list)
    indirect = [(site.block, INDIRECT) for site in function.sites if site.kind == CALL_TARGETS]
    for block, callee in [*((site.block, site.callee) for site in function.calls), *indirect]:
        blocks[new_names.get(callee, callee)].append(block)
    return blocks
