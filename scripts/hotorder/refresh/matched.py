"""The old counts of the matched blocks of a new function, and of the edges that leave them."""

from collections import defaultdict
from collections.abc import Iterator

from hotorder.core.cfg import Edge
from hotorder.llvm.instrumented import Instrumented
from hotorder.match.alignment import Alignment, landings
from hotorder.refresh.evidence import Measured


def old_counts(
    old: Measured, new: Instrumented, matching: Alignment
) -> Iterator[tuple[int | Edge, float, float]]:
    """Each block or edge with its old count and a weight of up to 1."""
    for block, (original, likeness) in matching.items():
        yield block, old.profile.blocks[original], likeness**2
        for target, count in _arms(old, new, block, matching):
            yield (block, target), count, likeness**2


def _arms(
    old: Measured, new: Instrumented, block: int, matching: Alignment
) -> Iterator[tuple[int, float]]:
    """The old count of each arm of a matched branch that can be told by where it leads."""
    original = matching[block][0]
    was, now = _by_landing(old.function, original), _by_landing(new, block)
    if len(new.successors[block]) < 2 or len(old.function.successors[original]) < 2:
        return
    pairs = {v: matching[v][0] for v in now if v in matching and matching[v][0] in was}
    left, free = [v for v in now if v not in pairs], [u for u in was if u not in pairs.values()]
    same_question = new.decisions[block][-1:] == old.function.decisions[original][-1:]
    if found := _by_cases(old.function, original, new, block):
        # Arms that only feed a phi all land on one block, and differ in their constants alone.
        agree = (found[target] in was[u] for v, u in pairs.items() for target in now[v])
        if all(agree):
            yield from ((v, old.profile.edges[original, u]) for v, u in found.items())
            return
    if len(left) == len(free) and (len(left) == 1 or same_question):
        pairs |= dict(zip(left, free, strict=True))
    for v, u in pairs.items():
        counts = [old.profile.edges[original, target] for target in was[u]]
        if len(counts) != len(now[v]):
            counts = [sum(counts) / len(now[v])] * len(now[v])
        yield from zip(now[v], counts, strict=True)


def _by_cases(old: Instrumented, original: int, new: Instrumented, block: int) -> dict[int, int]:
    """The old successor for each new one, if both blocks switch on the same constants."""
    was, now = (
        {f.cases[u, v]: v for v in f.successors[u] if (u, v) in f.cases}
        for f, u in ((old, original), (new, block))
    )
    return {v: was[constants] for constants, v in now.items()} if was.keys() == now.keys() else {}


def _by_landing(function: Instrumented, block: int) -> dict[int, list[int]]:
    arms = defaultdict(list)
    for landing, target in zip(landings(function)[block], function.successors[block], strict=True):
        arms[landing].append(target)
    return arms
