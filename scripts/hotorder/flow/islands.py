"""Connecting islands, which are cycles of flow that no flow enters: the thesis's Algorithm 14."""

from collections import Counter
from collections.abc import Iterable, Iterator

from hotorder.core.cfg import reachable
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

    cold = len(graph) * 2  # longer than any path of edges that ran
    lengths = [(u, v, 1 + 1 / edges[u, v] if edges[u, v] else cold) for u, v in graph.edges]
    from_entry = _shortest_paths([0], lengths)
    to_exit = _shortest_paths(graph.exits, [(v, u, length) for u, v, length in lengths])
    for block, before, calls in _carry(from_entry, islands):
        edges[before, block] += calls
    for block, after, calls in _carry(to_exit, islands):
        edges[block, after] += calls
    return Profile.of_edges(graph, profile.blocks[0] + len(islands), edges)


def _shortest_paths(
    roots: Iterable[int], edges: Iterable[tuple[int, int, float]]
) -> dict[int, int]:
    """Each block's next step towards the nearest root, or -1 for a root. Near ones come first."""
    import networkx as nx

    network = nx.DiGraph()
    network.add_weighted_edges_from([*((-1, root, 0) for root in roots), *edges])
    parents, distances = nx.dijkstra_predecessor_and_distance(network, -1)
    return {block: min(parents[block]) for block in distances if block >= 0}


def _carry(tree: dict[int, int], loads: Counter[int]) -> Iterator[tuple[int, int, int]]:
    """Each edge of the tree, from a block to its parent, with the calls that have to cross it."""
    loads = loads.copy()
    for block, parent in reversed(tree.items()):
        if parent >= 0 and loads[block]:
            loads[parent] += loads[block]
            yield block, parent, loads[block]
