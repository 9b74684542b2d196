"""Branches that have the location of a loop's exit test, but stand outside the loop."""

from hotorder.project.provenance.copies import Blocks, Copies
from hotorder.project.provenance.nest import REACH
from hotorder.project.provenance.successors import NO_TRIP
from hotorder.project.provenance.witnesses import Witness


def chooses_stage(target: Copies, block: int) -> bool:
    """Whether a branch is one that loop-unroll or loop-vectorize put around a loop.

    It borrows the loop's location, and the trip counts decide how it goes. The first may instead
    be loop-rotate's guard, which is a copy of the source's own test.
    """
    if target.nest.left_by(block) or (column := target.column(block)) not in target.staged:
        return False
    comparison = target.function.comparisons.get(block)
    if not comparison or comparison[:2] not in NO_TRIP:
        return True
    for _ in range(REACH):
        if not block:
            break
        block = target.dominators.parent.get(block, 0)
        if block in target.branches and target.column(block) == column:
            return True
    return False


def iteration_of(target: Copies, block: int, copies: Blocks, rotated: bool) -> int:
    """Which iteration one of the `copies` of an exit test belongs to, the first being 1.

    If full unrolling left fewer tests than trips, then the last is gone, and the first few were
    folded too. A rotated test ends one trip, and so belongs to the next iteration.
    """
    dominates, factor = target.dominators.dominates, target.unrolled(block)
    if factor == 1:
        return sum(dominates(other, block) for other in copies)
    alike = [other for other in copies if target.unrolled(other) == factor]
    from_first = sum(dominates(other, block) for other in alike)
    from_last = factor - sum(dominates(block, other) for other in alike)
    return max(from_first, from_last) + rotated


def in_iteration(witness: Witness, test: int, counts: list[float], iteration: int) -> list[float]:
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
