"""The main soft constraints: the copies of a source instruction together run as often as it did.

The reference is the profiled build, and the target is the build that needs counts. If a store ran
1,003 times in the reference, and the target has it in a loop vectorized by 8 and in the remainder
loop, then its *count constraint* is

    8 * count(vector.body) + count(for.body) = 1003

A source instruction is named by its source location and its kind (call, store, value and so on)
within an *inline context*, which is one copy of a function's body. Each gives one constraint, so a
block is in many, and the solver can outvote the few that a pass made false. exemptions.py lists the
cases in which we know that beforehand.
"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest

from hotorder.core.loops import Forest
from hotorder.flow.constraints import SoftConstraint
from hotorder.project.provenance import weights
from hotorder.project.provenance.copies import BlockFactors, CopyIndex, SourceInstruction
from hotorder.project.provenance.counts import AssignedCounts, ReferenceCounts
from hotorder.project.provenance.exemptions import Occurrence, is_exempt
from hotorder.project.provenance.locations import LocationId

MOST_COMPARED = 50
"""A constraint is checked for conflicts with at most so many others, to keep the work linear."""


def entry_constraints(target: CopyIndex, assigned: AssignedCounts) -> Iterator[SoftConstraint]:
    """A function is entered as often as before, if the reference's entry block saw all its calls.

    It did not if the reference inlined the function, or if the target has a recursive call that
    tailcallelim turned into a loop in the reference.
    """
    ours, refs = _recursive_calls(target), assigned.entered
    if all(ref.inline is ref.copies.root and ours <= _recursive_calls(ref.copies) for ref in refs):
        total = sum(ref.fraction * ref.profile.blocks[0] for ref in refs)
        yield SoftConstraint({0: 1}, total, weights.ENTRY)


def _recursive_calls(copies: CopyIndex) -> set[LocationId]:
    calls = (call for calls in copies.calls.values() for call in calls)
    return {call.location for call in calls if call.callee == copies.root.function}


def count_constraints(target: CopyIndex, assigned: AssignedCounts) -> Iterator[SoftConstraint]:
    """A constraint for each source instruction of the target whose count the reference tells."""
    unmatched = set(range(len(target.function)))
    for inline, instructions in target.instructions.items():
        if (all_refs := assigned.counts.get(inline)) is None:
            continue  # how often this inlined body runs is unknown
        by_total: dict[float, list[SoftConstraint]] = defaultdict(list)
        for instruction, blocks in instructions.items():
            _, kind = instruction
            if not all_refs:  # it was inlined at a call that never ran
                by_total[0].append(SoftConstraint(blocks, 0, weights.COLD))
            elif refs := [ref for ref in all_refs if ref.blocks(instruction)]:
                unmatched.difference_update(blocks if kind != "jump" else ())
                if weight := _weight(instruction, Occurrence(target, inline, blocks), refs):
                    total = sum(ref.runs(instruction) for ref in refs)
                    skew = target.locations.direction * _discount(target, kind, blocks)
                    by_total[total].append(SoftConstraint(blocks, total, weight, skew))
        for constraints in by_total.values():
            yield from _without_conflicts(constraints, target.nest.forest)
    # If the reference is the more optimized build, code of which it has no trace was most often
    # deleted as dead.
    if target.locations.direction < 0:
        yield from (SoftConstraint({block: 1}, 0, weights.VANISHED) for block in sorted(unmatched))


def _weight(instruction: SourceInstruction, ours: Occurrence, refs: list[ReferenceCounts]) -> float:
    """The weight of an instruction's count constraint, or 0 if it is to have none."""
    _, kind = instruction
    both = [ours, *(Occurrence(ref.copies, ref.inline, ref.blocks(instruction)) for ref in refs)]
    if kind not in weights.COUNT:
        # `case CONSTANT`. It links `if (c == 1 || c == 70)` to the switch that simplifycfg made of
        # it, and is left out where neither build has a switch.
        return weights.CASE * any(map(_follows_switch, both))
    if is_exempt(instruction, both, refs):
        return 0
    # Dividing by the factor makes the weight one for each run of a block, and not of the source.
    factor = max(ours.blocks.values())
    weight = weights.COUNT[kind] / factor
    if kind == "value" and factor > 1:
        weight *= weights.UNROLLED
    if kind in ("branch", "jump") and len({len(each.blocks) for each in both}) > 1:
        weight *= weights.THREADED
    return weight * (weights.FRACTIONAL if any(0 < ref.fraction < 1 for ref in refs) else 1)


def _discount(target: CopyIndex, kind: str, blocks: BlockFactors) -> float:
    """By what part it costs less if the instruction runs less often in the more optimized build.

    The optimizer removes work and seldom adds any. Of `for (...) *p += a[i];` LICM leaves one store
    after the loop, which keeps the location of the store that ran on every trip.
    """
    if kind == "store" and any(map(target.nest.follows_loop, blocks)):
        return weights.SUNK
    return weights.SKIPPED.get(kind, 0)


def _follows_switch(case: Occurrence) -> bool:
    graph = case.copies.function
    return any(len(graph.successors[graph.predecessors[block][0]]) > 2 for block in case.blocks)


def _without_conflicts(constraints: list[SoftConstraint], forest: Forest) -> list[SoftConstraint]:
    """Among constraints with the same total, drop those that contradict better supported ones.

    Instructions with the same count most likely shared a block in the reference. Say that jump
    threading copied this block into B1 and B2, and `x` is dead in B2:

        x = a * b;      count(B1)             = 100
        note();         count(B1) + count(B2) = 100

    The solver could satisfy both, by the false conclusion that B2 never runs. So where the blocks
    of one constraint (the narrower) are among those of another (the wider), only one is kept. The
    same goes for a constraint on several blocks whose loops are among those of another.

    Either the narrower one lacks a copy that was dead, or the wider one has an instruction that was
    moved into another block. We keep the set of blocks whose constraints weigh more in all. But the
    wider one always wins if it adds a block of an unrolled or vector loop: no instruction is taken
    to have moved into such a loop.
    """
    if not constraints[0].total or all(len(each.terms) == 1 for each in constraints):
        return constraints
    terms = [frozenset(each.terms.items()) for each in constraints]
    support: dict[frozenset[tuple[int, float]], float] = defaultdict(float)
    for blocks, constraint in zip(terms, constraints, strict=True):
        support[blocks] += constraint.weight
    loops = {blocks: {forest.innermost[block] for block, _ in blocks} for blocks in support}
    dropped = set()
    for wide in nlargest(MOST_COMPARED, (x for x in support if len(x) > 1), support.__getitem__):
        for narrow in support:
            if narrow < wide or (len(narrow) > 1 and loops[narrow] < loops[wide]):
                adds_unrolled = any(factor > 1 for _, factor in wide - narrow)
                dropped.add(narrow if adds_unrolled or support[narrow] <= support[wide] else wide)
    return [each for blocks, each in zip(terms, constraints, strict=True) if blocks not in dropped]
