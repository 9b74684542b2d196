"""Soft constraints on branches: each copy of a branch goes as its original did.

The reference is the profiled build, and the target is the build that needs counts. The counts of
instructions leave some flow open. If unrolling made four copies of `if (a[i]) f();`, they say how
often `f` is called in all, but not by which copy. So each branch of the target also gets the ratio
of its *original*, the reference's branch at the same source location, mostly with a low weight.

An *inline context* (`inline`) is one copy of a function's body, inlined or not. The *versions* of a
loop are the copies that unswitching makes, one for each value of an invariant condition.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from hotorder.flow.constraints import SoftConstraint, branch_ratio
from hotorder.project.provenance import guards, successors, weights
from hotorder.project.provenance.copies import CopyIndex
from hotorder.project.provenance.counts import AssignedCounts
from hotorder.project.provenance.guesses import guess
from hotorder.project.provenance.locations import NO_LOCATION, InlinedLocation, terminator

MOST_POOLED = 64
"""More branches than this at one location are taken for different branches of one macro, and not
for copies of one branch."""


class BranchEstimate(NamedTuple):
    """How often a branch goes to each successor, in any unit, and the weight of that ratio."""

    taken: Sequence[float] = ()
    """Empty or all 0 if nothing is known."""
    weight: float = 0
    chooses_version: bool = False
    """Whether unswitching put the branch before two versions of the same code."""


type BranchEstimates = Mapping[int, BranchEstimate]


def estimate_branches(target: CopyIndex, assigned: AssignedCounts) -> BranchEstimates:
    """For each branch, the estimate of the first rule that knows anything, or else a guess.

    The checks around unrolled and vector loops are left to the loop constraints.
    """
    found = {}
    for block, targets in enumerate(target.function.successors):
        if len(targets) > 1 and not guards.is_trip_count_check(target, block):
            rules = (_unwinding,) if block in target.invokes else (_as_original, _predicated)
            estimates = (rule(target, block, assigned) for rule in rules)
            known = next((estimate for estimate in estimates if any(estimate.taken)), None)
            found[block] = known or BranchEstimate(guess(target.function, block), weights.GUESS)
    return found


def branch_constraints(target: CopyIndex, estimates: BranchEstimates) -> Iterator[SoftConstraint]:
    """The constraints for these estimates, and for any `!prof` weights that the target carries."""
    function = target.function
    ratios = [(block, taken, weight) for block, (taken, weight, _) in estimates.items()]
    ratios += [(b, w, weights.CARRIED) for b, w in enumerate(function.weights) if len(w) > 1]
    ratios += [(b, p, weights.HINTED) for b, p in enumerate(function.probabilities) if len(p) > 1]
    for block, taken, weight in ratios:
        # Of two successors the first is enough, since the other takes the rest.
        yield from branch_ratio(function, block, taken, weight)[: 1 if len(taken) == 2 else None]


def _unwinding(target: CopyIndex, block: int, assigned: AssignedCounts) -> BranchEstimate:
    """How often an invoke returns and how often it unwinds.

        void g() { h(); }    try { g(); } catch (...) {}

    When the inliner inlines the invoke of `g`, the plain call of `h` becomes an invoke, which has
    no original. So we go outwards through the inlined calls to one that the reference invoked. If
    that never unwound, then nothing within it did. If it did, we cannot tell which of several
    invokes threw, and use the counts only for the single copy of that same invoke.
    """
    inline, location = target.invokes[block]
    for outer in inline.outwards():
        call = location, "call"
        invokes = [
            ref.successor_counts(invoke)
            for ref in assigned.counts.get(outer, ())
            for invoke in ref.blocks(call)
            if ref.copies.invokes.get(invoke) == (ref.inline, location)
        ]
        returned, unwound = (sum(counts[edge] for counts in invokes) for edge in (0, 1))
        if returned or unwound:
            exact = outer is inline and len(target.instructions[inline][call]) == len(invokes) == 1
            taken = [returned, unwound] if exact or not unwound else []
            return BranchEstimate(taken, weights.UNWINDING)
        location = outer.call_location
    return BranchEstimate()


def _predicated(target: CopyIndex, block: int, assigned: AssignedCounts) -> BranchEstimate:
    """The estimate for a branch that loop-vectorize put before one lane of a conditional store.

        if (b[i] > 9) a[i] = 0;    becomes    if (mask[0]) a[i] = 0; if (mask[1]) a[i + 1] = 0; ...

    These branches have the store's location, where the reference has no branch. Each goes to its
    store as often as the reference's store ran, out of the runs of the blocks before that.
    """
    inline, location = target.branches.get(block, (target.root, NO_LOCATION))
    stores = target.instructions.get(inline, {}).get((location, "store"), {})
    stored = tested = 0.0
    for ref in assigned.counts.get(inline, ()):
        for original in ref.blocks((location, "store")):
            sources = ref.copies.function.predecessors[original]
            stored += ref.fraction * ref.profile.blocks[original]
            tested += sum(sum(ref.successor_counts(source)) for source in sources)
    has_store = [successor in stores for successor in target.function.successors[block]]
    if has_store not in ([True, False], [False, True]):
        return BranchEstimate()
    return BranchEstimate([stored if has else tested - stored for has in has_store], weights.POOLED)


def _as_original(target: CopyIndex, block: int, assigned: AssignedCounts) -> BranchEstimate:
    """The counts of the reference's copies of this branch, with a weight for how well they fit.

    If this inline context has no counts of its own, all runs of its source function stand in.
    """
    if not (where := _source_branch(target, block, assigned)):
        return BranchEstimate()
    inline, branch = where.inline, (where.location, "branch")
    ours = target.instructions[inline][branch] if where == target.branches.get(block) else {}
    if len(ours) > MOST_POOLED:
        return BranchEstimate()
    taken, weight = [0.0] * len(target.function.successors[block]), weights.PAIRED
    comparison, same_test, peeled = target.function.comparisons.get(block), True, False
    for ref in assigned.counts.get(inline) or assigned.typical(inline.function):
        nest, originals = ref.copies.nest, sorted(islice(ref.blocks(branch), MOST_POOLED + 1))
        # If both builds have as many copies of the branch, they are paired in block order, unless
        # loop-rotate moved the test in one build alone. Otherwise each copy gets the sum of all.
        rotated = target.nest.top_tests.isdisjoint(ours) != nest.top_tests.isdisjoint(originals)
        if paired := len(originals) == len(ours) > 0 and not rotated:
            originals = [originals[sorted(ours).index(block)]]
        elif originals:
            weight = weights.POOLED
        for original in originals:
            counts = ref.successor_counts(original)
            # The original leaves a loop and this copy does not. So it tests for one iteration, as
            # does the `if (0 < n)` that loop-rotate puts before `for (i = 0; i < n; i++)`.
            if ours and not (paired or target.nest.exited_by(block)) and nest.exited_by(original):
                iteration = guards.iteration_of(target, block, ours, original in nest.top_tests)
                counts, peeled = guards.in_iteration(ref, original, counts, iteration), True
            if order := successors.match(target, block, ref.copies, original, paired):
                taken = [count + counts[edge] for count, edge in zip(taken, order, strict=True)]
                theirs = ref.copies.function.comparisons.get(original)
                same_test &= len(order) > 2 or successors.tests_agree(comparison, theirs, order)
    if peeled:
        return BranchEstimate(taken, weights.PEELED)
    # The ratio is certain for this copy if it is the only one, or if a successor was never taken.
    certain = same_test and comparison and (len(ours) < 2 or not all(taken))
    if certain and _chooses_version(target, block):
        # This branch may run once, and yet it decides where all the trips of a hot loop go. So it
        # weighs as much as the hottest block, spread over its own runs unless it always
        # went to one successor.
        per_run = weights.VERSION / (sum(taken) if all(taken) else 1)
        return BranchEstimate(taken, max(per_run * assigned.hottest(), weight), True)
    return BranchEstimate(taken, weight if same_test else weights.DOUBTED)


def _source_branch(
    target: CopyIndex, block: int, assigned: AssignedCounts
) -> InlinedLocation | None:
    """The location of the source's branch whose condition this one tests. It is usually its own.

    But of `if (a > 0 && b == 7)` the optimizer may leave the test of `b` at the location of the
    test of `a`, and the branch that simple-loop-unswitch puts before a loop often has no location.
    So we look for the reference's branches on the same comparison, `== 7`, on the same line if this
    branch has one. If there is just one, it is the original.
    """
    own, comparison = target.branches.get(block), target.function.comparisons.get(block)
    if not comparison or (own and comparison.bound in successors.COMMON_BOUNDS):
        return own
    (relation, bound, _), line = comparison, terminator(target.function, block).line
    alike = {
        InlinedLocation(inline, location)
        for inline in ([own.inline] if own else assigned.counts)
        for ref in assigned.counts.get(inline, ())
        for location, its_line in ref.copies.compared.get((ref.inline, relation, bound), ())
        if line in (0, its_line)
    }
    if own in alike or (target.nest.exited_by(block) and not own):  # an exit is not unswitched
        return own
    if len(alike) > 1:  # rule out those that the target still has at their own location
        kept = target.instructions
        alike = {x for x in alike if (x.location, "branch") not in kept.get(x.inline, ())}
    return alike.pop() if len(alike) == 1 else own


def _chooses_version(target: CopyIndex, block: int) -> bool:
    """Whether a branch chooses between two versions of the same code, as after unswitching.

        if (flag) for (...) A; else for (...) B;

    We assume so if it has no location, or if both successors dominate copies of one branch, here
    the loop's exit test.
    """
    graph, tree = target.function, target.dominators
    sides = [v for v in graph.successors[block] if len(graph.predecessors[v]) == 1]
    if block not in target.branches or len(sides) != 2:
        return block not in target.branches
    small, large = sorted(sides, key=tree.size.__getitem__)  # searching the smaller is near linear
    branches = filter(None, map(target.branches.get, tree.under(small)))
    copies = (b for x in branches for b in target.instructions[x.inline][x.location, "branch"])
    return any(tree.dominates(large, other) for other in copies)
