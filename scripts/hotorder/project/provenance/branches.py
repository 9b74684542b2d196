"""Weaker claims, for what sums leave open: each copy of a branch goes as the original did."""

from collections.abc import Iterator, Sequence
from itertools import islice

from hotorder.core.cfg import Graph
from hotorder.core.loops import find_loops
from hotorder.flow.fit import Claim
from hotorder.project.provenance import trust
from hotorder.project.provenance.copies import Copies
from hotorder.project.provenance.places import Place
from hotorder.project.provenance.shares import Witness, Witnesses

MOST_POOLED = 64
"""More branches than this at one place are taken for a macro's, and not for copies."""


def branch_claims(target: Copies, witnesses: Witnesses) -> Iterator[Claim]:
    function = target.function
    for block, successors in enumerate(function.successors):
        if len(successors) > 1:
            taken, weight = (
                _taken(target, block, witnesses) if block in target.branches else ([], 0)
            )
            if not any(taken):
                taken, weight = guess(function, block), trust.GUESS
            yield from _ratios(block, successors, taken, weight)
            if function.weights and function.weights[block]:
                yield from _ratios(block, successors, function.weights[block], trust.CARRIED)


def guess(graph: Graph, block: int) -> list[float]:
    """The probability of each successor when all that is known is that loops loop."""
    depth = find_loops(graph).depth
    odds = [1 if depth(v) < depth(block) else 15 for v in graph.successors[block]]
    return [odd / sum(odds) for odd in odds]


def _ratios(
    block: int, successors: Sequence[int], odds: Sequence[float], weight: float
) -> Iterator[Claim]:
    total = sum(odds)
    for way in range(len(successors)) if len(successors) > 2 else [0]:
        yield Claim({(block, successors[way]): 1, block: -odds[way] / total}, 0, weight)


def _taken(target: Copies, block: int, witnesses: Witnesses) -> tuple[list[float], float]:
    """How often the reference went each way, and how far that is believed.

    Where both builds have as many copies of a branch, they are paired in order. Otherwise all
    copies get the ratio of all.
    """
    frame, place = target.branches[block]
    key = place, "branch"
    ours = target.frames[frame][key]
    if len(ours) > MOST_POOLED:
        return [], 0
    taken, weight = [0.0] * len(target.function.successors[block]), trust.PAIRED
    for witness in witnesses[frame]:
        originals = sorted(islice(witness.blocks(key), MOST_POOLED + 1))
        tests = target.nest.top_tests, witness.copies.nest.top_tests
        paired = len(originals) == len(ours) and tests[0].isdisjoint(ours) == tests[1].isdisjoint(
            originals
        )
        if paired:
            originals = [originals[sorted(ours).index(block)]]
        elif originals:
            weight = trust.POOLED
        for original in originals:
            for way, count in enumerate(_oriented(target, block, witness, original, paired)):
                taken[way] += count * witness.share
    return taken, weight


def _oriented(
    target: Copies, block: int, witness: Witness, original: int, paired: bool
) -> Sequence[float]:
    """The counts of the original's edges in the order of the block's, if that can be told."""
    reference = witness.copies
    successors = reference.function.successors[original]
    counts = [witness.profile.edges[original, v] for v in successors]
    if len(successors) != len(target.function.successors[block]):
        return ()
    ours = [target.landing(v) for v in target.function.successors[block]]
    theirs = [reference.landing(v) for v in successors]
    if len(successors) > 2:
        return counts if all(map(_likeness, ours, theirs)) else ()
    leaving = target.leaves_loop(block), reference.leaves_loop(original)
    if sum(leaving[0]) == sum(leaving[1]) == 1:
        return counts if leaving[0] == leaving[1] else counts[::-1]
    straight, crossed = (sum(map(_likeness, ours, side)) for side in (theirs, theirs[::-1]))
    if straight == crossed:
        return counts if paired else ()
    return counts if straight > crossed else counts[::-1]


def _likeness(ours: set[Place], theirs: set[Place]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)
