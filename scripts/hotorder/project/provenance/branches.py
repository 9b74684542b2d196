"""Weaker claims, for what sums leave open: each copy of a branch goes as the original did."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from hotorder.core.cfg import Function
from hotorder.flow.constraints import SoftConstraint, branch_ratio
from hotorder.project.provenance import trust
from hotorder.project.provenance.copies import Copies
from hotorder.project.provenance.guards import chooses_stage, in_iteration, iteration_of
from hotorder.project.provenance.guesses import guess
from hotorder.project.provenance.places import Site
from hotorder.project.provenance.successors import COMMON_BOUNDS, bears_out, successor_order
from hotorder.project.provenance.witnesses import Witnesses

MOST_POOLED = 64
"""More branches than this at one place are taken for a macro's, and not for copies."""


class Odds(NamedTuple):
    """How often the reference went to each successor of a branch, and how far that is believed."""

    taken: Sequence[float] = ()
    weight: float = 0
    chooses_version: bool = False
    """Whether unswitching put the branch before two versions of the same code."""


def branch_odds(target: Copies, witnesses: Witnesses) -> dict[int, Odds]:
    """Those of each branch but the ones that the trip counts decide."""
    found = {}
    for block, successors in enumerate(target.function.successors):
        if len(successors) > 1 and not chooses_stage(target, block):
            finders = (_unwinding,) if block in target.invokes else (_as_original, _predicated)
            known = (
                odds for find in finders if any((odds := find(target, block, witnesses)).taken)
            )
            found[block] = next(known, None) or Odds(guess(target.function, block), trust.GUESS)
    return found


def branch_claims(function: Function, odds: Mapping[int, Odds]) -> Iterator[SoftConstraint]:
    for block, (taken, weight, _) in odds.items():
        yield from _ratios(function, block, taken, weight)
    for block, weights in enumerate(function.weights):
        if len(weights) > 1:
            yield from _ratios(function, block, weights, trust.CARRIED)


def _ratios(
    function: Function, block: int, odds: Sequence[float], weight: float
) -> list[SoftConstraint]:
    """Of two successors the first is enough, since the other takes the rest."""
    return branch_ratio(function, block, odds, weight)[: 1 if len(odds) == 2 else None]


def _unwinding(target: Copies, block: int, witnesses: Witnesses) -> Odds:
    """How often an invoke returned and how often it unwound, where the reference tells.

    Inlining turns the calls of a callee into invokes. None unwinds if the callee never did.
    """
    frame, place = target.invokes[block]
    for outer in frame.outwards():
        invokes = [
            witness.leaving(invoke)
            for witness in witnesses.counted.get(outer, ())
            for invoke in witness.blocks((place, "call"))
            if witness.copies.invokes.get(invoke) == (witness.frame, place)
        ]
        returned, unwound = (sum(counts[way] for counts in invokes) for way in (0, 1))
        if returned or unwound:
            exact = outer is frame and len(target.frames[frame][place, "call"]) == len(invokes) == 1
            return Odds([returned, unwound], trust.UNWINDING) if exact or not unwound else Odds()
        place = outer.place
    return Odds()


def _predicated(target: Copies, block: int, witnesses: Witnesses) -> Odds:
    """For `if (b[i] > 9) a[i] = 0;`, loop-vectorize tests each lane at the store's location."""
    frame, place = target.branches.get(block, (target.root, -1))
    stores = target.frames.get(frame, {}).get((place, "store"), {})
    stored = tested = 0.0
    for witness in witnesses.counted.get(frame, ()):
        for original in witness.blocks((place, "store")):
            sources = witness.copies.function.predecessors[original]
            stored += witness.share * witness.profile.blocks[original]
            tested += sum(sum(witness.leaving(source)) for source in sources)
    guarded = [successor in stores for successor in target.function.successors[block]]
    if guarded not in ([True, False], [False, True]):
        return Odds()
    return Odds([stored if store else tested - stored for store in guarded], trust.POOLED)


def _as_original(target: Copies, block: int, witnesses: Witnesses) -> Odds:
    """The odds of the branch that this one is a copy of.

    Where both builds have as many copies of a branch, they are paired in order. Otherwise all
    copies get the ratio of all.
    """
    if not (site := _source_branch(target, block, witnesses)):
        return Odds()
    frame, key = site[0], (site[1], "branch")
    ours = target.frames[frame][key] if site == target.branches.get(block) else {}
    if len(ours) > MOST_POOLED:
        return Odds()
    taken, weight = [0.0] * len(target.function.successors[block]), trust.PAIRED
    comparison, agreed, peeled = target.function.comparisons.get(block), True, False
    for witness in witnesses.counted.get(frame) or witnesses.typical(frame.function):
        nest, originals = witness.copies.nest, sorted(islice(witness.blocks(key), MOST_POOLED + 1))
        rotated = target.nest.top_tests.isdisjoint(ours) != nest.top_tests.isdisjoint(originals)
        if paired := len(originals) == len(ours) > 0 and not rotated:
            originals = [originals[sorted(ours).index(block)]]
        elif originals:
            weight = trust.POOLED
        for original in originals:
            counts = witness.leaving(original)
            theirs = witness.copies.function.comparisons.get(original)
            if ours and not (paired or target.nest.left_by(block)) and nest.left_by(original):
                iteration = iteration_of(target, block, ours, original in nest.top_tests)
                counts, peeled = in_iteration(witness, original, counts, iteration), True
            if order := successor_order(target, block, witness, original, paired):
                taken = [count + counts[way] for count, way in zip(taken, order, strict=True)]
                agreed &= bears_out(comparison, theirs, order) or (len(order) > 2)
    if peeled:
        return Odds(taken, trust.PEELED)
    certain = agreed and comparison and (len(ours) < 2 or not all(taken))
    if certain and target.starts_versions(block):
        # All that runs in the versions hangs on this, however seldom it runs itself.
        sure = trust.VERSION / (sum(taken) if all(taken) else 1)
        return Odds(taken, max(sure * witnesses.hottest(), weight), chooses_version=True)
    return Odds(taken, weight if agreed else trust.DOUBTED)


def _source_branch(target: Copies, block: int, witnesses: Witnesses) -> Site | None:
    """The branch of the source that one of the target decides as, which its location may not say.

    Of `a && b` one test may be left, at the other's location, and the branch that unswitching puts
    before a loop often has none. Then the reference's only branch on the same comparison is it.
    """
    site, comparison = target.branches.get(block), target.function.comparisons.get(block)
    if not comparison or (site and comparison.bound in COMMON_BOUNDS):
        return site
    frames = [site[0]] if site else witnesses.counted
    line = target.function.origins[block][-1][1].line
    alike = {
        (frame, place)
        for frame in frames
        for witness in witnesses.counted.get(frame, ())
        for place, its_line in witness.copies.compared.get((witness.frame, *comparison[:2]), ())
        if line in (0, its_line)
    }
    if site in alike or (target.nest.left_by(block) and not site):
        return site
    if len(alike) > 1:
        alike = {
            other for other in alike if (other[1], "branch") not in target.frames.get(other[0], ())
        }
    return alike.pop() if len(alike) == 1 else site
