"""Dominator trees, after Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm"."""

from collections.abc import Sequence
from functools import cached_property

from hotorder.core.cfg import Graph
from hotorder.core.loops import find_loops


class Tree:
    """The dominators of a graph. An unreachable block is in no relation but with itself."""

    def __init__(self, graph: Graph) -> None:
        order = find_loops(graph).order
        self.parent = _immediate(order, graph.predecessors)
        self.size = [1] * len(graph)
        """How many blocks each dominates. They follow it in `position`."""
        for block in order[:0:-1]:
            self.size[self.parent[block]] += self.size[block]
        self.position = [0, *range(len(graph) + 1, 2 * len(graph))]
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


def _immediate(order: list[int], predecessors: Sequence[Sequence[int]]) -> dict[int, int]:
    rank = {block: i for i, block in enumerate(order)}
    # The latest source first, so that a block with many of them costs one climb and not many.
    sources = [sorted((rank[u] for u in predecessors[v] if u in rank), reverse=True) for v in order]
    parent, changed = {0: 0}, True
    while changed:
        changed = False
        for block in range(1, len(order)):
            common, *others = (u for u in sources[block] if u in parent)
            for other in others:
                while common != other:
                    common, other = parent[max(common, other)], min(common, other)
            changed |= parent.get(block) != common
            parent[block] = common
    return {order[block]: order[above] for block, above in parent.items()}
