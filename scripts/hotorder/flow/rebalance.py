"""Spreading flow evenly over blocks that nothing is known of: the thesis's Algorithms 15 to 21."""

from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter

from hotorder.core.cfg import Edge, Graph
from hotorder.core.profile import Profile

type Region = dict[int, list[int]]
"""A root and the unknown blocks below it in topological order, each with the successors to feed."""


def rebalance(profile: Profile, known: Collection[int]) -> Profile:
    """Redo each acyclic region of unknown blocks between two known ones with even branches."""
    graph, edges = profile.graph, dict(profile.edges)
    for root, count in enumerate(profile.blocks):
        if count and (root in known or root == 0):
            _spread(graph, _region(profile, known, root), edges)
    return Profile.of_edges(graph, profile.blocks[0], edges)


def _region(profile: Profile, known: Collection[int], root: int) -> Region:
    """The unknown region below `root`, or nothing if spreading it would change known counts.

    So the region must be acyclic, and its flow must all reach one known block or all return.
    """
    successors = profile.graph.successors
    region = {root: [v for v in successors[root] if v not in known]}
    pending, ends = list(region[root]), set[int | None]()
    while pending and len(ends) <= 1:
        block = pending.pop()
        if block in known:
            ends.add(block)
        elif block not in region:
            region[block] = [v for v in successors[block] if v not in known or profile.blocks[v]]
            pending += region[block]
            if block in profile.graph.exits:
                ends.add(None)
            if successors[block] and (block in profile.graph.exits or not region[block]):
                return {}
    if len(ends) != 1 or root in ends:
        return {}
    region[root] += [v for v in successors[root] if v in ends]
    try:
        backwards = list(TopologicalSorter(region).static_order())
    except CycleError:
        return {}
    return {block: region[block] for block in reversed(backwards) if block in region}


def _spread(graph: Graph, region: Region, edges: dict[Edge, float]) -> None:
    for position, (block, targets) in enumerate(region.items()):
        if position == 0:
            left = sum(edges[block, v] for v in targets)
        else:
            left = sum(edges[u, block] for u in graph.predecessors[block])
        for done, target in enumerate(targets):
            edges[block, target] = share = -(-left // (len(targets) - done))
            left -= share
