"""Weaker claims, for what sums leave open: each copy of a branch goes as the original did."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from hotorder.core.cfg import Comparison, Function
from hotorder.flow.fit import Claim
from hotorder.project.provenance import trust
from hotorder.project.provenance.copies import Blocks, Copies
from hotorder.project.provenance.guesses import guess
from hotorder.project.provenance.nest import REACH
from hotorder.project.provenance.places import Place, Site
from hotorder.project.provenance.witnesses import Witness, Witnesses

MOST_POOLED = 64
"""More branches than this at one place are taken for a macro's, and not for copies."""
_COMMON = (None, -1, 0, 1)
"""Bounds that too many branches have to tell one by."""
CLEAR = 0.2
"""By how much the code after the successors must differ to overrule such a comparison."""
_NO_TRIP = (("==", 0), ("<", 1))
"""The comparisons by which the guard of a rotated loop finds that it makes no trip."""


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
        if len(successors) > 1 and not _chooses_stage(target, block):
            finders = (_unwinding,) if block in target.invokes else (_as_original, _predicated)
            known = (
                odds for find in finders if any((odds := find(target, block, witnesses)).taken)
            )
            found[block] = next(known, None) or Odds(guess(target.function, block), trust.GUESS)
    return found


def branch_claims(function: Function, odds: Mapping[int, Odds]) -> Iterator[Claim]:
    for block, (taken, weight, _) in odds.items():
        yield from _ratios(block, function.successors[block], taken, weight)
    for block, weights in enumerate(function.weights):
        if len(weights) > 1:
            yield from _ratios(block, function.successors[block], weights, trust.CARRIED)


def _ratios(
    block: int, successors: Sequence[int], odds: Sequence[float], weight: float
) -> Iterator[Claim]:
    total = sum(odds)
    for way in range(len(successors)) if len(successors) > 2 else [0]:
        yield Claim({(block, successors[way]): 1, block: -odds[way] / total}, 0, weight)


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
    stores = target.frames[frame].get((place, "store"), {})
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


def _chooses_stage(target: Copies, block: int) -> bool:
    """Whether a branch is one that loop-unroll or loop-vectorize put around a loop.

    It borrows the loop's location, and the trip counts decide how it goes. The first may instead
    be loop-rotate's guard, which is a copy of the source's own test.
    """
    if target.nest.left_by(block) or (column := target.column(block)) not in target.staged:
        return False
    comparison, above = (
        target.function.comparisons.get(block),
        target.dominators.parent.get(block, 0),
    )
    return not (comparison and comparison[:2] in _NO_TRIP) or (
        block > 0 and _follows(target, above, column)
    )


def _follows(target: Copies, block: int, column: object) -> bool:
    """Whether `block`, or one of the few that dominate it most closely, branches at `column`."""
    for _ in range(REACH):
        if block in target.branches and target.column(block) == column:
            return True
        block = target.dominators.parent.get(block, 0)
    return False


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
    comparison, agreed = target.function.comparisons.get(block), True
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
                iteration = _iteration(target, block, ours, original in nest.top_tests)
                counts, weight = _in_iteration(witness, original, counts, iteration), trust.PEELED
            if order := _order(target, block, witness, original, paired):
                taken = [count + counts[way] for count, way in zip(taken, order, strict=True)]
                agreed &= _agree(comparison, theirs, order) or (len(order) > 2)
    if weight == trust.PEELED:
        return Odds(taken, weight)
    if (
        agreed
        and comparison
        and (len(ours) < 2 or not all(taken))
        and target.starts_versions(block)
    ):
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
    if not comparison or (site and comparison.bound in _COMMON):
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


def _iteration(target: Copies, block: int, copies: Blocks, rotated: bool) -> int:
    """Which iteration a copy of a loop's exit test belongs to, where it is outside the loop.

    If full unrolling left fewer tests than trips, then the last is gone, and the first few were
    folded too. A rotated test ends one trip, and so belongs to the next iteration.
    """
    dominates, factor = target.dominators.dominates, target.unrolled(block)
    if factor == 1:
        return sum(dominates(other, block) for other in copies)
    alike = [other for other in copies if target.unrolled(other) == factor]
    earlier, later = (
        sum(dominates(*pair[::way]) for pair in ((o, block) for o in alike)) for way in (1, -1)
    )
    return max(earlier, factor - later) + rotated


def _in_iteration(witness: Witness, test: int, counts: list[float], iteration: int) -> list[float]:
    """How a loop's exit test went in one iteration, the first being 1.

    Rotation, peeling and full unrolling put a copy of the test for that iteration before the loop.
    """
    nest, leaves = witness.copies.nest, witness.copies.leaves_loop(test)
    left = sum(count for count, out in zip(counts, leaves, strict=True) if out)
    stayed, loop = sum(counts) - left, nest.left_by(test)
    if not (left and stayed and loop):
        return counts
    trips = witness.trip_counts(loop, witness.taken(nest.trips(loop)))
    before = iteration - (loop.header in nest.top_tests)
    leaving = (trips.reaching(before) - trips.reaching(before + 1)) * left / trips.reaching(0)
    return [
        count / left * leaving if out else count / stayed * (trips.reaching(before) - leaving)
        for count, out in zip(counts, leaves, strict=True)
    ]


def _order(target: Copies, block: int, witness: Witness, original: int, paired: bool) -> list[int]:
    """Which successor of the original each successor of the block is, if that can be told."""
    reference = witness.copies
    successors = reference.function.successors[original]
    if len(successors) != len(target.function.successors[block]):
        return []
    ours = [target.landing(v) for v in target.function.successors[block]]
    theirs = [reference.landing(v) for v in successors]
    if len(successors) > 2:
        return [*range(len(successors))] if all(map(_likeness, ours, theirs)) else []
    leaving = target.leaves_loop(block), reference.leaves_loop(original)
    a, b = target.function.comparisons.get(block), reference.function.comparisons.get(original)
    straight, crossed = (sum(map(_likeness, ours, side)) for side in (theirs, theirs[::-1]))
    if sum(leaving[0]) == sum(leaving[1]) == 1:
        same = leaving[0] == leaving[1]
    elif (
        a
        and b
        and _is_same(a, b)
        and abs(straight - crossed) < (CLEAR if a.bound in _COMMON else 1)
    ):
        same = a.holds == b.holds
    elif straight != crossed:
        same = straight > crossed
    elif a and a[:2] in _NO_TRIP and sum(leaving[1]) == 1:
        same = a.holds == leaving[1][0]
    else:
        return [0, 1] if paired else []
    return [0, 1] if same else [1, 0]


def _agree(ours: Comparison | None, theirs: Comparison | None, order: list[int]) -> bool:
    """Whether the comparisons bear out an order. If not, the branch may test something else."""
    if ours and theirs:
        return _is_same(ours, theirs) and (ours.holds == theirs.holds) == (order == [0, 1])
    return not ours and not theirs


def _is_same(ours: Comparison | None, theirs: Comparison | None) -> bool:
    return ours is not None and theirs is not None and ours[:2] == theirs[:2]


def _likeness(ours: set[Place], theirs: set[Place]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)
