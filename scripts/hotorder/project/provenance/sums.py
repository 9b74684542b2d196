"""The main claim: the copies of a source instruction together run as often as it did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from typing import Any

from hotorder.core.loops import Forest
from hotorder.flow.constraints import SoftConstraint
from hotorder.project.provenance import trust
from hotorder.project.provenance.copies import Blocks, Copies, Key
from hotorder.project.provenance.places import Frame, Place
from hotorder.project.provenance.witnesses import Witness, Witnesses

MOST_RIVALS = 50
"""Sums are held against no more others than this, which keeps the work linear."""


def sum_claims(target: Copies, witnesses: Witnesses) -> Iterator[SoftConstraint]:
    unseen = set(range(len(target.function)))
    for frame, keys in target.frames.items():
        if (counted := witnesses.counted.get(frame)) is None:
            continue
        rivals: dict[float, list[SoftConstraint]] = defaultdict(list)
        for key, blocks in keys.items():
            if not counted:
                rivals[0].append(SoftConstraint(blocks, 0, trust.COLD))
            elif seen := [witness for witness in counted if witness.blocks(key)]:
                unseen.difference_update(blocks if key[1] != "jump" else ())
                if weight := _weight(target, frame, key, seen):
                    total = sum(witness.runs(key) for witness in seen)
                    lean = target.atlas.lean * _shortfall(target, key[1], blocks)
                    rivals[total].append(SoftConstraint(blocks, total, weight, lean))
        for claims in rivals.values():
            yield from _complete(claims, target.nest.forest)
    if target.atlas.lean < 0:  # code that the optimizer left no trace of was most often dead
        yield from (SoftConstraint({block: 1}, 0, trust.VANISHED) for block in sorted(unseen))


def entry_claims(target: Copies, witnesses: Witnesses) -> Iterator[SoftConstraint]:
    """A function is entered as often as before, unless the reference hides some of its calls.

    It does where it inlined the function, or made a loop of a recursive call.
    """
    ours = _recursive_calls(target)
    if all(
        w.frame is w.copies.root and ours <= _recursive_calls(w.copies) for w in witnesses.entered
    ):
        total = sum(w.share * w.profile.blocks[0] for w in witnesses.entered)
        yield SoftConstraint({0: 1}, total, trust.ENTRY)


def _recursive_calls(copies: Copies) -> set[Place]:
    calls = (call for calls in copies.calls.values() for call in calls)
    return {call.place for call in calls if call.callee == copies.root.function}


def _weight(target: Copies, frame: Frame, key: Key, seen: list[Witness]) -> float:
    """How far a sum is believed, for each run of a block."""
    (place, kind), blocks = key, target.frames[frame][key]
    sides = [(target, frame, blocks), *((w.copies, w.frame, w.blocks(key)) for w in seen)]
    if kind not in trust.SUMS:
        return trust.CASE * any(_is_case(copies, blocks) for copies, _, blocks in sides)
    if (
        kind not in ("branch", "call")
        and (place, "branch") in target.frames[frame]
        and (kind != "store" or any(w.blocks((place, "branch")) for w in seen))
    ):
        return 0  # whatever a pass adds around a branch borrows its location
    if kind == "value" and any(copies.repeats(blocks) for copies, _, blocks in sides):
        return 0  # one expression became several instructions, of which some were sunk
    if kind == "branch" and any(copies.checks_remainder(blocks) for copies, _, blocks in sides):
        return 0
    if len({copies.nest.top_tests.isdisjoint(blocks) for copies, _, blocks in sides}) > 1:
        return 0  # rotation peels the first run of a header, which may then be folded away
    spans = [len(set(map(copies.nest.forest.depth, blocks))) for copies, _, blocks in sides]
    if kind == "value" and max(spans) > spans[0]:
        return 0  # or only the reference still has that first run, in the loop's guard
    if any(copies.misses_main_loop(blocks) for copies, _, blocks in sides):
        return 0  # it was merged or rewritten there
    if kind == "branch" and all(max(blocks.values()) == 1 for *_, blocks in sides):
        ours, *theirs = (copies.depth(frame, blocks) for copies, frame, blocks in sides)
        if ours not in theirs:
            return 0  # unswitched
    factor = max(blocks.values())
    weight = trust.SUMS[kind] / factor * (trust.UNROLLED if kind == "value" and factor > 1 else 1)
    if len({len(blocks) for *_, blocks in sides}) > 1:
        if any((frame, place) in copies.loop_tests for copies, frame, _ in sides):
            return 0  # the guards of rotated, unrolled and vectorized loops borrow it too
        weight *= trust.THREADED if kind in ("branch", "jump") else 1
    return weight * (trust.SHARED if any(0 < w.share < 1 for w in seen) else 1)


def _shortfall(target: Copies, kind: str, blocks: Blocks) -> float:
    """How much less it costs for a sum to be lower in the more optimized build."""
    if kind == "store" and any(map(target.nest.is_exit_block, blocks)):
        return trust.SUNK
    return trust.SKIPPED.get(kind, 0)


def _is_case(copies: Copies, blocks: Blocks) -> bool:
    graph = copies.function
    return any(len(graph.successors[graph.predecessors[block][0]]) > 2 for block in blocks)


def _complete(claims: list[SoftConstraint], forest: Forest) -> list[SoftConstraint]:
    """Of two sums with one total, where one spans the other's blocks or loops, drop the weaker.

    Either an instruction was dead in one copy of its block, or one strayed into another block.
    None strays into an unrolled or vector loop.
    """
    if not claims[0].total or all(len(claim.terms) == 1 for claim in claims):
        return claims
    terms = [frozenset(claim.terms.items()) for claim in claims]
    votes: dict[frozenset[Any], float] = defaultdict(float)
    for ours, claim in zip(terms, claims, strict=True):
        votes[ours] += claim.weight
    loops = {a: {forest.innermost[block] for block, _ in a} for a in votes}
    spread = nlargest(MOST_RIVALS, (b for b in votes if len(b) > 1), key=votes.__getitem__)
    nested = (
        (a, b) for a in votes for b in spread if a < b or (len(a) > 1 and loops[a] < loops[b])
    )
    beaten = {a if votes[a] <= votes[b] or _repeats(b - a) else b for a, b in nested}
    return [claim for ours, claim in zip(terms, claims, strict=True) if ours not in beaten]


def _repeats(terms: Iterable[tuple[int, float]]) -> bool:
    return any(factor > 1 for _, factor in terms)
