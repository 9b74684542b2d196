"""Which successor of a branch is which of its original's. The optimizer swaps them freely."""

from hotorder.core.cfg import BranchTest
from hotorder.project.provenance.copies import Copies
from hotorder.project.provenance.places import Place
from hotorder.project.provenance.witnesses import Witness

COMMON_BOUNDS = (None, -1, 0, 1)
"""Those that too many comparisons have to tell one by."""
CLEAR = 0.2
"""By how much the code after the successors must differ to overrule such a comparison."""
NO_TRIP = (("==", 0), ("<", 1))
"""The comparisons by which the guard of a rotated loop finds that it makes no trip."""


def successor_order(
    target: Copies, block: int, witness: Witness, original: int, paired: bool
) -> list[int]:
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
        and abs(straight - crossed) < (CLEAR if a.bound in COMMON_BOUNDS else 1)
    ):
        same = a.holds == b.holds
    elif straight != crossed:
        same = straight > crossed
    elif a and a[:2] in NO_TRIP and sum(leaving[1]) == 1:
        same = a.holds == leaving[1][0]
    else:
        return [0, 1] if paired else []
    return [0, 1] if same else [1, 0]


def bears_out(ours: BranchTest | None, theirs: BranchTest | None, order: list[int]) -> bool:
    """Whether the comparisons bear out an order. If not, the branch may test something else."""
    if ours and theirs:
        return _is_same(ours, theirs) and (ours.holds == theirs.holds) == (order == [0, 1])
    return not ours and not theirs


def _is_same(ours: BranchTest | None, theirs: BranchTest | None) -> bool:
    return ours is not None and theirs is not None and ours[:2] == theirs[:2]


def _likeness(ours: set[Place], theirs: set[Place]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)
