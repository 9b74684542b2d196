"""Histogram-based matching: the thesis's Algorithms 5 to 7."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import Function
from hotorder.core.loops import Loop, find_loops
from hotorder.match import Matching

MOST_CANDIDATES = 1000
"""Longer lists are cut into as many slices on both sides, which keeps matching linear."""

type Histograms = NDArray[np.float64]
"""For each region, the opcode counts of itself, of its predecessors and of its successors."""
type Node = Loop | int


def match(reference: Function, target: Function) -> Matching:
    """Match loops from the outside in, then whatever blocks are left."""
    opcodes = {opcode for f in (reference, target) for block in f.opcodes for opcode in block}
    alphabet = {opcode: number for number, opcode in enumerate(sorted(opcodes))}
    old, new = _Regions(reference, alphabet), _Regions(target, alphabet)

    matching: Matching = {}
    pending: list[tuple[Loop | None, Loop | None]] = [(None, None)]
    while pending:
        old_loop, new_loop = pending.pop()
        sources, targets = old.inside[old_loop], new.inside[new_loop]
        for i, j in _closest_pairs(old.histograms(sources), new.histograms(targets)):
            source, found = sources[i], targets[j]
            if isinstance(source, int):
                matching[source] = found if isinstance(found, int) else found.header
            elif isinstance(found, Loop):
                pending.append((source, found))

    left = sorted(set(range(len(reference))) - set(matching))
    free = sorted(set(range(len(target))) - set(matching.values()))
    if left and free:
        old_all, new_all = old.histograms(range(len(reference))), new.histograms(range(len(target)))
        matching |= {left[i]: free[j] for i, j in _closest_pairs(old_all[left], new_all[free])}
    return matching


class _Regions:
    """A function as a tree of loops whose leaves are blocks."""

    def __init__(self, function: Function, alphabet: dict[str, int]) -> None:
        self._function = function
        width = len(alphabet)
        cells = [b * width + alphabet[o] for b, block in enumerate(function.opcodes) for o in block]
        self._counts = np.bincount(cells, minlength=len(function) * width).reshape(-1, width)
        self.inside: dict[Loop | None, list[Node]] = defaultdict(list)
        for block, loop in enumerate(find_loops(function).innermost):
            self.inside[loop].append(block)
            if loop and loop.header == block:
                self.inside[loop.parent].append(loop)

    def histograms(self, regions: Sequence[Node]) -> Histograms:
        """Definitions 4.2 to 4.4, on the graph in which each of `regions` is one node."""
        members = [[r] if isinstance(r, int) else r.blocks for r in regions]
        node = {block: number for number, blocks in enumerate(members) for block in blocks}
        own = self._sums(self._counts, list(node.values()), list(node), len(regions))
        sides = [own]
        counts = np.concatenate([own, self._counts[outside := self._outside(node)]])
        index = node | {block: len(regions) + i for i, block in enumerate(outside)}
        for neighbours in (self._function.predecessors, self._function.successors):
            pairs = {(n, index[b]) for a, n in node.items() for b in neighbours[a] if index[b] != n}
            sides.append(self._sums(counts, [n for n, _ in pairs], [m for _, m in pairs], len(own)))
        return np.stack(sides, axis=1)

    def _outside(self, inside: dict[int, int]) -> list[int]:
        sides = self._function.predecessors, self._function.successors
        return list({b for side in sides for a in inside for b in side[a] if b not in inside})

    @staticmethod
    def _sums(
        rows: NDArray[np.number], groups: list[int], picks: list[int], size: int
    ) -> Histograms:
        sums = np.zeros((size, rows.shape[1]))
        np.add.at(sums, groups, rows[picks].astype(float))
        return sums


def _closest_pairs(sources: Histograms, targets: Histograms) -> Iterator[tuple[int, int]]:
    slices = -(-min(len(sources), len(targets)) // MOST_CANDIDATES)
    for part in range(slices):
        i, i_end = (len(sources) * p // slices for p in (part, part + 1))
        j, j_end = (len(targets) * p // slices for p in (part, part + 1))
        for row, column in _greedy(distances(sources[i:i_end], targets[j:j_end])):
            yield i + row, j + column


def distances(sources: Histograms, targets: Histograms) -> NDArray[np.float64]:
    """Definition 4.5 for every pair: the sum of three Euclidean distances."""
    a, b = sources.transpose(1, 0, 2), targets.transpose(1, 2, 0)
    squares = (a * a).sum(axis=2)[:, :, None] + (b * b).sum(axis=1)[:, None, :] - 2 * a @ b
    total: NDArray[np.float64] = np.sqrt(squares).sum(axis=0)
    return total


def _greedy(distance: NDArray[np.float64]) -> Iterator[tuple[int, int]]:
    """Pair rows and columns, the closest pair first, as the thesis's Example 4.2 does."""
    columns = distance.argmin(axis=1).tolist()
    queue = sorted(zip(distance.min(axis=1).tolist(), range(len(distance)), columns, strict=True))
    taken = np.zeros(distance.shape[1])
    for _ in range(min(distance.shape)):
        _, row, column = heapq.heappop(queue)
        while taken[column]:
            column = int((distance[row] + taken).argmin())
            _, row, column = heapq.heappushpop(queue, (float(distance[row, column]), row, column))
        taken[column] = np.inf
        yield row, column
