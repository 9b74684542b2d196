"""Joining flow that circles with no way in: the thesis's Algorithm 14."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from hotorder.core.cfg import Edge, reachable
from hotorder.core.profile import Profile


def join_islands(profile: Profile) -> Profile:
    """Send one more call through each island, along edges that are hot already where it can."""
    graph, edges = profile.graph, dict(profile.edges)
    seen: set[int] = set()

    def flood(start: int) -> None:
        seen.update(
            reachable(
                [start], lambda u: [v for v in graph.successors[u] if edges[u, v] and v not in seen]
            )
        )

    flood(0)
    islands: Counter[int] = Counter()
    for block, count in enumerate(profile.blocks):
        if count and block not in seen:
            islands[block] = 1
            flood(block)
    if not islands:
        return profile

    def length(edge: Edge) -> float:
        return 1 + 1 / edges[edge] if edges[edge] else len(graph) * 2

    way_in = _shortest_paths([0], graph.successors, lambda u, v: length((u, v)))
    way_out = _shortest_paths(graph.exits, graph.predecessors, lambda v, u: length((u, v)))
    for block, before, calls in _carry(way_in, islands):
        edges[before, block] += calls
    for block, after, calls in _carry(way_out, islands):
        edges[block, after] += calls
    return Profile.of_edges(graph, profile.blocks[0] + len(islands), edges)


def _shortest_paths(
    roots: Iterable[int], neighbours: Sequence[Sequence[int]], length: Callable[[int, int], float]
) -> dict[int, int]:
    """Dijkstra's tree: each block's next step towards a root (itself for one), nearest first."""
    tree: dict[int, int] = {}
    queue = [(0.0, root, root) for root in sorted(roots)]
    while queue:
        distance, block, parent = heapq.heappop(queue)
        if block not in tree:
            tree[block] = parent
            for other in neighbours[block]:
                heapq.heappush(queue, (distance + length(block, other), other, block))
    return tree


def _carry(tree: dict[int, int], loads: Counter[int]) -> Iterator[tuple[int, int, int]]:
    """Move all loads to the roots in one pass: each block, its parent, and what passes."""
    loads = loads.copy()
    for block, parent in reversed(tree.items()):
        if block != parent and loads[block]:
            loads[parent] += loads[block]
            yield block, parent, loads[block]
