"""The opcode histograms of a function's loops and blocks: the thesis's Definitions 4.1 to 4.4."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import Function
from hotorder.core.loops import Loop, find_loops

type Node = Loop | int
"""A region, which is a loop or a single block."""
type Histograms = NDArray[np.float64]
"""For each region, the opcode counts of itself, of its predecessors and of its successors.

Each of the three ends with one more number, which says how many regions it is the sum of.
"""


class Regions:
    """A function as a tree of loops whose leaves are blocks."""

    def __init__(self, function: Function, alphabet: dict[str, int]) -> None:
        self._function = function
        width = len(alphabet) + 1
        cells = [b * width + alphabet[o] for b, block in enumerate(function.opcodes) for o in block]
        self._counts = np.bincount(cells, minlength=len(function) * width).reshape(-1, width)
        self._inside: dict[Loop | None, list[Node]] = defaultdict(list)
        for block, loop in enumerate(find_loops(function).innermost):
            self._inside[loop].append(block)
            if loop and loop.header == block:
                self._inside[loop.parent].append(loop)

    def inside(self, loop: Loop | None, isolated: bool) -> list[Node]:
        """The regions directly in a loop, or in none, in the order of the function.

        If `isolated`, blocks that end in `unreachable` are left out.
        """
        regions, opcodes = self._inside[loop], self._function.opcodes
        if not isolated:
            return regions
        return [r for r in regions if isinstance(r, Loop) or opcodes[r][-1] != "unreachable"]

    def histograms(self, regions: Sequence[Node], isolated: bool = False) -> Histograms:
        """On the graph in which each of `regions` is one node.

        If `isolated`, a block that is in none of them does not count as a neighbour.
        """
        members = [[r] if isinstance(r, int) else r.blocks for r in regions]
        node = {block: number for number, blocks in enumerate(members) for block in blocks}
        outside = [] if isolated else self._outside(node)
        index = node | {block: len(regions) + i for i, block in enumerate(outside)}
        size = len(regions) + len(outside)
        counts = _sums(self._counts, list(index.values()), list(index), size)
        counts[:, -1] = 1
        sides = [counts[: len(regions)]]
        for neighbours in (self._function.predecessors, self._function.successors):
            pairs = {
                (n, m)
                for a, n in node.items()
                for b in neighbours[a]
                if (m := index.get(b, n)) != n
            }
            sides.append(_sums(counts, [n for n, _ in pairs], [m for _, m in pairs], len(regions)))
        return np.stack(sides, axis=1)

    def _outside(self, inside: dict[int, int]) -> list[int]:
        sides = self._function.predecessors, self._function.successors
        return list({b for side in sides for a in inside for b in side[a] if b not in inside})


def _sums(rows: NDArray[np.number], groups: list[int], picks: list[int], size: int) -> Histograms:
    sums = np.zeros((size, rows.shape[1]))
    np.add.at(sums, groups, rows[picks].astype(float))
    return sums
