"""Between a record's counters and the counts of a function's blocks and edges."""

from collections import Counter

from hotorder.core.cfg import Edge
from hotorder.core.profile import Profile
from hotorder.formats.profdata import Record
from hotorder.llvm.instrumented import SELECT, Instrumented


def to_profile(function: Instrumented, record: Record) -> Profile:
    """Solve for what has no counter, as `-fprofile-use` does.

    The edges without one form a tree, so some block always has just one unknown on a side. A run
    that ended inside the function can make that one negative; it is then 0.
    """
    blocks = {block: record.counters[number] for number, block in function.counters.items()}
    edges: dict[Edge, int] = {}
    pending = list(range(len(function)))
    while pending:
        block = pending.pop()
        entering = [(u, block) for u in function.predecessors[block]]
        leaving = [(block, v) for v in function.successors[block]]
        for side in filter(None, (entering, leaving)):
            unknown = [edge for edge in side if edge not in edges]
            known = sum(edges.get(edge, 0) for edge in side)
            if block not in blocks and not unknown:
                blocks[block] = known
                pending.append(block)
            elif block in blocks and len(unknown) == 1:
                edges[unknown[0]] = max(blocks[block] - known, 0)
                pending += unknown[0]
    return Profile(
        function,
        [blocks.get(block, 0) for block in range(len(function))],
        {edge: edges.get(edge, 0) for edge in function.edges},
    )


def never_run(function: Instrumented, first: int = 0) -> Record:
    """Zeros, after a `first` counter that may be a pseudo count."""
    sites = Counter(site.kind for site in function.sites)
    counters = len(function.counters) + sites.pop(SELECT, 0)
    return Record([first] + [0] * (counters - 1), {kind: [{}] * n for kind, n in sites.items()})
