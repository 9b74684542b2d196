"""The loop nesting forest, after Havlak, "Nesting of Reducible and Irreducible Loops".

networkx has no loop forest, and LLVM's LoopInfo knows no irreducible loop.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from hotorder.core.cfg import Graph
from hotorder.core.sharing import once


@dataclass(eq=False)
class Loop:
    """A cycle with its header. An irreducible one can also be entered at other blocks."""

    header: int
    latches: list[int]
    parent: Loop | None = None
    blocks: list[int] = field(default_factory=list)
    """In reverse postorder, those of inner loops included."""
    depth: int = 1


@dataclass(frozen=True)
class Forest:
    """The loops of a graph. Unreachable blocks are in no loop and not in `order`."""

    order: list[int]
    """Reverse postorder: only back edges point to an earlier block."""
    loops: list[Loop]
    """Inner loops before the loops around them."""
    innermost: list[Loop | None]

    def around(self, block: int) -> Iterator[Loop]:
        """The loops that hold `block`, innermost first."""
        loop = self.innermost[block]
        while loop:
            yield loop
            loop = loop.parent

    def holds(self, loop: Loop, block: int) -> bool:
        inner = self.innermost[block]
        while inner and inner.depth > loop.depth:
            inner = inner.parent
        return inner is loop

    def depth(self, block: int) -> int:
        loop = self.innermost[block]
        return loop.depth if loop else 0

    def irreducible(self, graph: Graph) -> set[Loop]:
        """The loops that can be entered at another block than their header."""
        reachable = set(self.order)
        return {
            loop
            for u, v in graph.edges
            if u in reachable and self.innermost[u] is not self.innermost[v]
            for loop in self.around(v)
            if v != loop.header and not self.holds(loop, u)
        }

    def is_back_edge(self, source: int, target: int) -> bool:
        loop = self.innermost[target]
        return loop is not None and loop.header == target and self.holds(loop, source)


@lru_cache(maxsize=8)
def find_loops(graph: Graph) -> Forest:
    """Find every loop in close to linear time."""
    return once(_forest, graph)


def _forest(graph: Graph) -> Forest:
    entered, left = _depth_first(graph)
    innermost: list[Loop | None] = [None] * len(graph)
    collapsed = list(range(len(graph)))  # a block -> the header of its outermost loop so far
    sources = [[u for u in blocks if u in entered] for blocks in graph.predecessors]

    def representative(block: int) -> int:
        while collapsed[block] != block:
            collapsed[block] = collapsed[collapsed[block]]
            block = collapsed[block]
        return block

    def descends(block: int, ancestor: int) -> bool:
        return entered[ancestor] <= entered[block] and left[block] <= left[ancestor]

    loops = []
    for header in reversed(entered):
        latches = [u for u in sources[header] if descends(u, header)]
        if not latches:
            continue
        loops.append(loop := Loop(header, latches))
        innermost[header] = loop
        pending = list(latches)
        while pending:
            block = representative(pending.pop())
            if not descends(block, header):
                sources[header].append(block)  # a side entrance, which outer loops must follow
            elif block != header:
                collapsed[block] = header
                if inner := innermost[block]:
                    inner.parent = loop
                else:
                    innermost[block] = loop
                pending += sources[block]

    forest = Forest(list(reversed(left)), loops, innermost)
    for loop in reversed(loops):
        loop.depth = loop.parent.depth + 1 if loop.parent else 1
    for block in forest.order:
        for loop in forest.around(block):
            loop.blocks.append(block)
    return forest


def _depth_first(graph: Graph) -> tuple[dict[int, int], dict[int, int]]:
    """The preorder and postorder numbers of the reachable blocks, each dict in that order."""
    entered, left = {0: 0}, dict[int, int]()
    path = [(0, iter(graph.successors[0]))]
    while path:
        for block in path[-1][1]:
            if block not in entered:
                entered[block] = len(entered)
                path.append((block, iter(graph.successors[block])))
                break
        else:
            left[path.pop()[0]] = len(left)
    return entered, left
