"""Branches that have the source location of a loop's exit test, but stand outside the loop.

branch_constraints.py gives a branch of the target build the ratio of the branch at the same
location in the profiled build (the reference). For these that would be wrong. `i < n` may hold 99
times in 100, which says little about either of these copies of it:

    if (0 < n) {                    loop-rotate's *guard*: the test of the first iteration
        if (n < 8) goto remainder;  a *trip count check*, which loop-vectorize added

A trip count check gets no ratio, since loop_constraints.py says how often each loop is entered. A
test of one iteration, which peeling and full unrolling also leave, gets its ratio from the
reference's trip counts. A *trip* is one run of the loop's body.
"""

from hotorder.project.provenance.copies import BlockFactors, CopyIndex
from hotorder.project.provenance.counts import ReferenceCounts
from hotorder.project.provenance.locations import terminator
from hotorder.project.provenance.loop_nest import NEARBY
from hotorder.project.provenance.successors import tests_for_no_trip


def is_trip_count_check(target: CopyIndex, block: int) -> bool:
    """Whether a branch is one that loop-unroll or loop-vectorize put around a loop.

    Any branch at the position of such a loop's exit test is, unless it leaves a loop or is the
    guard. The guard tests for no trip, like `n == 0`. So does the check `n % 4 == 0` before a
    remainder loop, but that comes after another branch at the same position, and the guard first.
    """
    if target.nest.exited_by(block) or (at := target.position(block)) not in target.widened_loops:
        return False
    comparison = target.function.comparisons.get(block)
    if not comparison or not tests_for_no_trip(comparison):
        return True
    for _ in range(NEARBY):
        if not block:
            break
        block = target.dominators.parent.get(block, 0)
        if block in target.branches and target.position(block) == at:
            return True
    return False


def iteration_of(target: CopyIndex, block: int, tests: BlockFactors, tested_at_top: bool) -> int:
    """Which iteration `block` belongs to among the copies of an exit test, the first being 1.

    After rotation or peeling, that is the number of `tests` that dominate it, itself included.

    Full unrolling by 8 should leave 8 tests, but constant folding may remove some. We take those to
    be the last and the first few, and so count back from the end as well. loop-unroll works on
    rotated loops, whose test ends a trip. If the reference `tested_at_top`, the same test begins
    its next iteration.
    """
    dominates, factor = target.dominators.dominates, _full_unroll_factor(target, block)
    if factor == 1:
        return sum(dominates(other, block) for other in tests)
    alike = [other for other in tests if _full_unroll_factor(target, other) == factor]
    from_first = sum(dominates(other, block) for other in alike)
    from_last = factor - sum(dominates(block, other) for other in alike)
    return max(from_first, from_last) + tested_at_top


def _full_unroll_factor(target: CopyIndex, block: int) -> int:
    """The part of a terminator's recorded unroll factor that no loop around it accounts for."""
    around = target.nest.inherited[target.nest.forest.innermost[block]] * target.nest.factor(block)
    return max(terminator(target.function, block).factor // around, 1)


def in_iteration(
    ref: ReferenceCounts, test: int, counts: list[float], iteration: int
) -> list[float]:
    """How often the reference's exit `test` went to each successor in one iteration alone.

    `counts` are those of all iterations. If 6 of 10 entries made no trip, then in iteration 1 a
    test at the top leaves 6 times and stays 4 times. Of the entries that end in an iteration, a
    loop's several exits each get the fraction that they have overall.
    """
    nest, leaves = ref.copies.nest, ref.copies.nest.leaves_loop(test)
    left = sum(count for count, out in zip(counts, leaves, strict=True) if out)
    stayed, loop = sum(counts) - left, nest.exited_by(test)
    if not (left and stayed and loop):
        return counts
    trips = ref.trip_distribution(loop, ref.taken(nest.trips(loop)))
    begun = iteration - (loop.header in nest.top_tests)  # the trips begun when the test runs
    leaving = (trips.reaching(begun) - trips.reaching(begun + 1)) * left / trips.reaching(0)
    return [
        count / left * leaving if out else count / stayed * (trips.reaching(begun) - leaving)
        for count, out in zip(counts, leaves, strict=True)
    ]
