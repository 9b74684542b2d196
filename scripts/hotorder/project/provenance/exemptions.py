"""The cases in which the copies of a source instruction are known not to add up to its count.

count_constraints.py states that an instruction runs as often in the target build as it did in the
profiled build (the reference). That fails where a pass moves an instruction, deletes one of its
copies, or gives new code the debug location of old code. Each rule here recognizes one such case,
and the instruction then gets no constraint. Either build may be the optimized one, so most rules
look at both.

An instruction is named by its source location and its kind: `call`, `store`, `branch`, `jump`,
`copy` or `value`. A block's *factor* is how many runs of the instruction one run of it stands for.
"""

from itertools import permutations
from typing import NamedTuple

from hotorder.project.provenance.copies import BlockFactors, CopyIndex, SourceInstruction
from hotorder.project.provenance.counts import ReferenceCounts
from hotorder.project.provenance.locations import InlineContext, LocationId

MOST_PAIRED_BLOCKS = 6
"""Bounds the blocks of one instruction that are compared in pairs, which takes quadratic time."""


class Occurrence(NamedTuple):
    """The blocks that hold a source instruction in one copy of its function, in either build."""

    copies: CopyIndex
    inline: InlineContext
    blocks: BlockFactors


def is_exempt(
    instruction: SourceInstruction, both: list[Occurrence], refs: list[ReferenceCounts]
) -> bool:
    """`both` has the instruction's occurrence in the target, and then that in each of `refs`."""
    (location, kind), ours = instruction, both[0]
    branch = location, "branch"
    # What a pass adds around a branch borrows its location, as does the arithmetic with which
    # loop-vectorize prepares a loop. A store is spared if only the target has a branch there: that
    # branch borrowed from the store, when loop-vectorize predicated `if (c[i]) a[i] = 0;`.
    at_branch = kind not in ("branch", "call") and branch in ours.copies.instructions[ours.inline]
    if at_branch and (kind != "store" or any(ref.blocks(branch) for ref in refs)):
        return True
    if kind == "value" and (any(map(_is_split, both)) or _lost_copy_in_guard(both)):
        return True
    if kind == "branch" and (any(map(_has_remainder_check, both)) or _is_unswitched(both)):
        return True
    return _is_rotated(both) or any(map(_misses_main_loop, both)) or _has_guards(location, both)


def _is_split(value: Occurrence) -> bool:
    """Whether control may pass two of the blocks in one trip of a loop, or one run of the function.

    One expression can be several instructions at one location, and instcombine sinks those whose
    only use is in a later block:

        x = a[i];           one instruction of `a[i]` stays here,
        if (c) use(x);      and another moves in here

    These are parts of the expression, and adding them up as copies would count it twice. Unrolled
    code is excepted, since there one trip does pass several true copies.
    """
    copies, _, blocks = value
    if not 1 < len(blocks) <= MOST_PAIRED_BLOCKS or max(blocks.values()) > 1:
        return False
    loops = copies.nest.forest.innermost
    return any(
        copies.dominators.dominates(a, b)
        or any(b in copies.straight_line(v) for v in copies.function.successors[a])
        for a, b in permutations(blocks, 2)
        if loops[a] is loops[b] and copies.nest.factor(a) == 1
    )


def _is_rotated(both: list[Occurrence]) -> bool:
    """Whether the instruction is in the header of an unrotated loop in one build only.

        for (i = 0; i < n; i++) ...;    becomes    if (0 < n) do ...; while (++i < n);

    The header ran once more than the body. loop-rotate copies that first run into a guard before
    the loop, where it often folds away and so is missing from the sum.
    """
    return len({copies.nest.top_tests.isdisjoint(blocks) for copies, _, blocks in both}) > 1


def _lost_copy_in_guard(both: list[Occurrence]) -> bool:
    """Whether the reference has the value at more loop depths than the target.

    The extra copy is taken for the header's first run, which loop-rotate put in the guard before
    the loop, and which only the reference still has.
    """
    ours, *theirs = (len(set(map(x.copies.nest.forest.depth, x.blocks))) for x in both)
    return max(theirs) > ours


def _has_guards(location: LocationId, both: list[Occurrence]) -> bool:
    """Whether this is a loop's exit test, of which the builds have different numbers of copies.

    The checks that loop-rotate, loop-unroll and loop-vectorize put around a loop, such as
    `if (n < 8) goto remainder;`, have the location of its exit test but are no runs of that.
    """
    differ = len({len(each.blocks) for each in both}) > 1
    return differ and any((inline, location) in copies.exit_tests for copies, inline, _ in both)


def _has_remainder_check(branch: Occurrence) -> bool:
    """Whether the copies of a branch may include loop-unroll's test for leftover trips.

        for (...) { if (a[i]) ...; }    becomes    unrolled loop; if (n % 4) remainder loop;

    The test `n % 4` borrows the location of the branch that ends the unrolled loop's header, here
    `if (a[i])`. So we look for a copy in such a header and another outside that loop.
    """
    nest = branch.copies.nest
    loops = {nest.forest.innermost[block] for block in branch.blocks}
    unrolled = (loop for loop in loops if loop and nest.factors.get(loop, 1) > 1)
    return len(loops) > 1 and any(loop.header in branch.blocks for loop in unrolled)


def _is_unswitched(both: list[Occurrence]) -> bool:
    """Whether a branch that is not unrolled lies at another loop depth in the target.

        for (...) if (flag) f();    becomes    if (flag) for (...) f();

    After simple-loop-unswitch it runs once for each entry to the loop, and not for each trip. The
    loops of callers into which the function was inlined do not count towards the depth.
    """
    if any(max(each.blocks.values()) != 1 for each in both):
        return False
    ours, *theirs = (
        max(map(copies.nest.forest.depth, blocks)) - copies.base_depths[inline]
        for copies, inline, blocks in both
    )
    return ours not in theirs


def _misses_main_loop(occurrence: Occurrence) -> bool:
    """Whether a remainder loop has the instruction and its unrolled or vector main loop has not.

    In the main loop it was merged or rewritten, as when loop-vectorize turns an `if` into a
    `select`. The copies that are left see only the few leftover trips.
    """
    mains, innermost = occurrence.copies.main_loops, occurrence.copies.nest.forest.innermost
    loops = {innermost[block] for block in occurrence.blocks} if mains else set()
    return any(mains[loop] not in loops for loop in loops & mains.keys())
