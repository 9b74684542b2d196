"""Which successor of a branch corresponds to which successor of its original.

To give a branch of the target build the ratio that its *original* had in the profiled build (the
reference), we must match their successors. Their order does not tell, since instcombine and
simplifycfg invert conditions freely:

    br (x != 0), then, else    becomes    br (x == 0), else, then

There are three clues: which successor leaves a loop, what the branch compares, and the source
locations of the code that each successor leads to. A comparison is a `BranchTest`, a normal form
in which both branches above test `== 0`, and differ only in the field `holds`.
"""

from hotorder.core.cfg import BranchTest
from hotorder.project.provenance.copies import CopyIndex
from hotorder.project.provenance.locations import LocationId

COMMON_BOUNDS = (None, -1, 0, 1)
"""So many comparisons are against a variable (None) or these constants that two with the same
bound may well be different tests."""
CLEAR_MARGIN = 0.2
"""By how much the code after the successors must favor one order, on a scale from 0 to 2, to
overrule a comparison with a common bound. To overrule any other comparison takes 1."""


def match(
    target: CopyIndex, block: int, reference: CopyIndex, original: int, paired: bool
) -> list[int]:
    """For each successor of `block`, the index of the original's. Empty if that cannot be told.

    `paired` says that the builds have equally many copies of this branch, and these two correspond.
    """
    ours = [target.locations_ahead(v) for v in target.function.successors[block]]
    theirs = [reference.locations_ahead(v) for v in reference.function.successors[original]]
    if len(ours) != len(theirs):
        return []
    if len(ours) > 2:  # a switch is matched only in order, if each case still has some of its code
        return [*range(len(ours))] if all(map(_similarity, ours, theirs, strict=True)) else []
    we_leave, they_leave = target.nest.leaves_loop(block), reference.nest.leaves_loop(original)
    a, b = target.function.comparisons.get(block), reference.function.comparisons.get(original)
    straight, crossed = (
        sum(map(_similarity, ours, side, strict=True)) for side in (theirs, theirs[::-1])
    )
    margin = CLEAR_MARGIN if a and a.bound in COMMON_BOUNDS else 1
    if sum(we_leave) == sum(they_leave) == 1:  # two exit tests: exit matches exit
        same_order = we_leave == they_leave
    elif a and b and _same_condition(a, b) and abs(straight - crossed) < margin:
        same_order = a.holds == b.holds
    elif straight != crossed:  # the order in which the code after the successors is more alike
        same_order = straight > crossed
    elif a and tests_for_no_trip(a) and sum(they_leave) == 1:  # skipping a loop matches leaving it
        same_order = a.holds == they_leave[0]
    else:  # with no clue, only a branch that was not copied is taken to have kept its order
        return [0, 1] if paired else []
    return [0, 1] if same_order else [1, 0]


def tests_agree(ours: BranchTest | None, theirs: BranchTest | None, order: list[int]) -> bool:
    """Whether two branches test the same, given the `order` that `match` found.

    If not, ours may test something else, as when simplifycfg folds `a && b` into one branch. Two
    branches that are not on an integer comparison are taken to agree.
    """
    if ours and theirs:
        return _same_condition(ours, theirs) and (ours.holds == theirs.holds) == (order == [0, 1])
    return not ours and not theirs


def tests_for_no_trip(test: BranchTest) -> bool:
    """Whether it is `n == 0` or `n < 1`, by which loop-rotate's guard decides to skip a loop."""
    return (test.relation, test.bound) in (("==", 0), ("<", 1))


def _same_condition(ours: BranchTest, theirs: BranchTest) -> bool:
    return (ours.relation, ours.bound) == (theirs.relation, theirs.bound)


def _similarity(ours: set[LocationId], theirs: set[LocationId]) -> float:
    """The Jaccard index: 1 for equal sets, and 0 for sets with nothing in common."""
    return len(ours & theirs) / (len(ours | theirs) or 1)
