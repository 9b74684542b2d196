"""The old counts of the matched blocks of a new function, and of the edges that leave them.

An `Alignment` pairs blocks only. For a pair of blocks that both branch, this module also works out
which new edge is which old one. Their positions do not tell, since an edit may negate a condition
or reorder the cases of a `switch`. So an edge is known by its *destination*: the first block with
code that it leads to, past any that only jump, such as those that LLVM adds to hold a counter.

`carry_function` makes soft constraints of these counts.
"""

from collections.abc import Iterator
from typing import NamedTuple

from hotorder.core.cfg import Edge
from hotorder.flow.constraints import SoftConstraint
from hotorder.llvm.instrumented import Instrumented
from hotorder.match.alignment import Alignment, destinations
from hotorder.match.edited_functions import grouped
from hotorder.refresh.counts import ProfiledFunction
from hotorder.refresh.decisions import branch_decision


class MatchedCount(NamedTuple):
    """A block or edge of the new function, with the count of the old one that it matches."""

    item: int | Edge
    old_count: float
    weight: float
    """The square of the blocks' similarity: 1 for a perfect match, and little for a poor one."""

    def constraint(self, scale: float = 1, discount: float = 1) -> SoftConstraint:
        return SoftConstraint({self.item: 1}, self.old_count * scale, discount * self.weight)


def matched_counts(
    old: ProfiledFunction, new: Instrumented, alignment: Alignment
) -> Iterator[MatchedCount]:
    for block, (old_block, similarity) in alignment.items():
        yield MatchedCount(block, old.profile.blocks[old_block], similarity**2)
        if len(new.successors[block]) > 1 and len(old.function.successors[old_block]) > 1:
            for successor, count in _edge_counts(old, new, block, alignment):
                yield MatchedCount((block, successor), count, similarity**2)


def _edge_counts(
    old: ProfiledFunction, new: Instrumented, block: int, alignment: Alignment
) -> Iterator[tuple[int, float]]:
    """Each successor of a matched branch whose old edge can be identified, and that one's count."""
    old_block = alignment[block].old_block
    before, after = _by_destination(old.function, old_block), _by_destination(new, block)
    matched = {v: alignment[v].old_block for v in after if v in alignment}
    pairs = {v: u for v, u in matched.items() if u in before}  # from new destinations to old ones

    # Cases that only choose the value of a phi have no code, and so all have one destination:
    #     switch (k) { case 1: v = 30; break; case 4: v = 11; break; }
    # Their constants tell them apart, and are used unless they contradict a matched destination.
    cases = _pair_cases(old.function, old_block, new, block)
    if cases and all(cases[target] in before[u] for v, u in pairs.items() for target in after[v]):
        yield from ((v, old.profile.edges[old_block, u]) for v, u in cases.items())
        return

    # Destinations that the edit rewrote pair up if just one is left on each side. If several are,
    # they pair up by position, but only if the source text of the condition is the same:
    #       if (x < 0)
    #     -   a(); else b();
    #     +   c(); else d();
    new_left = [v for v in after if v not in pairs]
    old_left = [u for u in before if u not in pairs.values()]
    ours, theirs = branch_decision(new, block), branch_decision(old.function, old_block)
    same_condition = (ours.names[-1:], ours.inverted) == (theirs.names[-1:], theirs.inverted)
    if len(new_left) == len(old_left) and (len(new_left) == 1 or same_condition):
        pairs |= dict(zip(new_left, old_left, strict=True))

    for v, u in pairs.items():
        counts = [old.profile.edges[old_block, target] for target in before[u]]
        if len(counts) != len(after[v]):  # more or fewer edges lead there now: divide evenly
            counts = [sum(counts) / len(after[v])] * len(after[v])
        yield from zip(after[v], counts, strict=True)


def _pair_cases(old: Instrumented, old_block: int, new: Instrumented, block: int) -> dict[int, int]:
    """The old successor for each new one, if both blocks switch on the same sets of constants."""
    before, after = (
        {f.cases[u, v]: v for v in f.successors[u] if (u, v) in f.cases}
        for f, u in ((old, old_block), (new, block))
    )
    return {v: before[case] for case, v in after.items()} if before.keys() == after.keys() else {}


def _by_destination(function: Instrumented, block: int) -> dict[int, list[int]]:
    """The successors of a block, grouped by their destinations."""
    destination = dict(zip(function.successors[block], destinations(function)[block], strict=True))
    return grouped(function.successors[block], destination.__getitem__)
