"""Execution counts, measured or estimated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from hotorder.core.cfg import Edge, Graph
from hotorder.core.errors import HotorderError


@dataclass(frozen=True)
class Profile:
    """A non-negative count for every block and every edge of one function."""

    graph: Graph
    blocks: Sequence[float]
    edges: Mapping[Edge, float]

    @classmethod
    def of_edges(cls, graph: Graph, entries: float, edges: Mapping[Edge, float]) -> Self:
        """The profile in which each block runs as often as it is entered."""
        blocks = [entries] + [0] * (len(graph) - 1)
        for (_, target), count in edges.items():
            blocks[target] += count
        return cls(graph, blocks, edges)

    @classmethod
    def of_blocks(cls, graph: Graph, blocks: Sequence[float]) -> Self:
        """For a heuristic that only ranks blocks: an edge gets the count of its colder end."""
        return cls(graph, blocks, {(u, v): min(blocks[u], blocks[v]) for u, v in graph.edges})

    @classmethod
    def zero(cls, graph: Graph) -> Self:
        return cls(graph, [0] * len(graph), dict.fromkeys(graph.edges, 0))

    def scaled(self, factor: float) -> "Profile":
        edges = {edge: count * factor for edge, count in self.edges.items()}
        return Profile(self.graph, [count * factor for count in self.blocks], edges)

    def is_conserved(self, tolerance: float = 0) -> bool:
        """Whether as much flow enters and leaves each block as it counts (Definition 2.3)."""
        graph, slack = self.graph, tolerance * max(self.blocks)
        for block, count in enumerate(self.blocks):
            entering = sum(self.edges[u, block] for u in graph.predecessors[block])
            leaving = sum(self.edges[block, v] for v in graph.successors[block])
            if block and abs(entering - count) > slack:
                return False
            if leaving > count + slack or (leaving < count - slack and block not in graph.exits):
                return False
        return min(self.edges.values(), default=0) >= 0


type Profiles = dict[str, Profile]
"""The profile of a module, by symbol name."""


def align(profiles: Profiles, graphs: Mapping[str, Graph], complaint: str) -> Profiles:
    """`profiles` in the block order of `graphs`; refused unless they describe the same build."""
    aligned = {}
    for name in [*graphs, *(name for name in profiles if name not in graphs)]:
        if name not in profiles or name not in graphs:
            raise HotorderError(f"{complaint}: only one of them has the function {name!r}")
        profile, graph = profiles[name], graphs[name]
        if profile.graph.fingerprint != graph.fingerprint:
            raise HotorderError(f"{complaint}: the blocks or edges of {name!r} differ")
        index = {block: i for i, block in enumerate(profile.graph.blocks)}
        old = [index[block] for block in graph.blocks]
        edges = {(u, v): profile.edges[old[u], old[v]] for u, v in graph.edges}
        aligned[name] = Profile(graph, [profile.blocks[i] for i in old], edges)
    return aligned
