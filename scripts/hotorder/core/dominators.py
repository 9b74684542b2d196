"""Dominator trees, numbered so that a query takes constant time."""

from functools import cached_property

import networkx as nx

from hotorder.core.cfg import Graph
from hotorder.core.loops import find_loops


class DominatorTree:
    """An unreachable block dominates only itself, and no other block dominates it."""

    def __init__(self, graph: Graph) -> None:
        order = find_loops(graph).order
        network = nx.DiGraph()
        network.add_edges_from([(0, 0), *graph.edges])
        self.parent: dict[int, int] = {0: 0, **nx.immediate_dominators(network, 0)}
        """Each block's immediate dominator."""
        self.size = [1] * len(graph)
        """How many blocks each dominates. In a preorder of the tree, they are the next ones."""
        for block in order[:0:-1]:
            self.size[self.parent[block]] += self.size[block]
        self.position = [0, *range(len(graph) + 1, 2 * len(graph))]
        """Each block's place in that preorder."""
        self.depth = [0] * len(graph)
        free = [1] * len(graph)
        for block in order[1:]:
            parent = self.parent[block]
            self.position[block] = self.position[parent] + free[parent]
            self.depth[block] = self.depth[parent] + 1
            free[parent] += self.size[block]

    def under(self, upper: int) -> list[int]:
        """The blocks that `upper` dominates."""
        return self._preorder[self.position[upper] : self.position[upper] + self.size[upper]]

    @cached_property
    def _preorder(self) -> list[int]:
        return sorted(range(len(self.position)), key=self.position.__getitem__)

    def dominates(self, upper: int, lower: int) -> bool:
        return 0 <= self.position[lower] - self.position[upper] < self.size[upper]


def backwards(graph: Graph) -> Graph:
    """The graph whose dominators are the postdominators. Block `b` becomes `b + 1`."""
    ends = [block for block, targets in enumerate(graph.successors) if not targets]
    successors = tuple(tuple(u + 1 for u in sources) for sources in (ends, *graph.predecessors))
    return Graph(graph.name, ("", *graph.blocks), successors)
