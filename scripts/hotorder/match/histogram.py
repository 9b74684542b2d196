"""Histogram-based matching: the thesis's Algorithms 5 to 7."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import Function
from hotorder.core.loops import Loop
from hotorder.match import Matching
from hotorder.match.regions import Histograms, Regions

MOST_CANDIDATES = 1000
"""Longer lists are cut into as many slices on both sides, which keeps matching linear."""

type Distances = NDArray[np.float64]
"""A row for each region of the reference, and a column for each of the target."""
type Pairs = Iterable[tuple[int, int]]


def squares(sources: Histograms, targets: Histograms) -> NDArray[np.float64]:
    """Three matrices of squared distances: between own, predecessor and successor histograms."""
    a, b = sources[..., :-1].transpose(1, 0, 2), targets[..., :-1].transpose(1, 2, 0)
    lengths = (a * a).sum(axis=2)[:, :, None] + (b * b).sum(axis=1)[:, None, :]
    return np.asarray(lengths - 2 * a @ b)


def distances(sources: Histograms, targets: Histograms) -> Distances:
    """Definition 4.5 for every pair: the sum of three Euclidean distances."""
    total: Distances = np.sqrt(squares(sources, targets)).sum(axis=0)
    return total


def closest_first(distance: Distances, _: bool) -> Pairs:
    """Pair rows and columns, the closest pair first, as the thesis's Example 4.2 does."""
    columns = distance.argmin(axis=1).tolist()
    queue = sorted(zip(distance.min(axis=1).tolist(), range(len(distance)), columns, strict=True))
    taken = np.zeros(distance.shape[1])
    for _pair in range(min(distance.shape)):
        _least, row, column = heapq.heappop(queue)
        while taken[column]:
            column = int((distance[row] + taken).argmin())
            retry = float(distance[row, column]), row, column
            _least, row, column = heapq.heappushpop(queue, retry)
        taken[column] = np.inf
        yield row, column


class Rules(NamedTuple):
    """The choices in which versions of Histogram differ. The defaults are those of `histogram`."""

    distances: Callable[[Histograms, Histograms], Distances] = distances
    isolated: bool = False
    """Whether each level of the loop nest is matched as a graph of its own. See `Regions`."""
    threshold: float | None = None
    """Regions whose own histograms are at a greater squared distance get an infinite one."""
    pairs: Callable[[Distances, bool], Pairs] = closest_first
    """It is also told whether row 0 and column 0 are the first regions of their level."""


RULES = Rules()


def match(reference: Function, target: Function, *, rules: Rules = RULES) -> Matching:
    """Match loops from the outside in, then whatever blocks are left."""
    opcodes = {opcode for f in (reference, target) for block in f.opcodes for opcode in block}
    alphabet = {opcode: number for number, opcode in enumerate(sorted(opcodes))}
    old, new = Regions(reference, alphabet), Regions(target, alphabet)

    matching: Matching = {}
    pending: list[tuple[Loop | None, Loop | None]] = [(None, None)]
    isolated = rules.isolated
    while pending:
        old_loop, new_loop = pending.pop()
        sources, targets = old.inside(old_loop, isolated), new.inside(new_loop, isolated)
        histograms = old.histograms(sources, isolated), new.histograms(targets, isolated)
        for i, j in _pairs(*histograms, rules, first=True):
            source, found = sources[i], targets[j]
            if isinstance(source, int):
                matching[source] = found if isinstance(found, int) else found.header
            elif isinstance(found, Loop):
                pending.append((source, found))

    left = sorted(set(range(len(reference))) - set(matching))
    free = sorted(set(range(len(target))) - set(matching.values()))
    if left and free:
        old_all, new_all = old.histograms(range(len(reference))), new.histograms(range(len(target)))
        pairs = _pairs(old_all[left], new_all[free], rules, first=left[0] == free[0] == 0)
        matching |= {left[i]: free[j] for i, j in pairs}
    return matching


def _pairs(
    sources: Histograms, targets: Histograms, rules: Rules, first: bool
) -> Iterator[tuple[int, int]]:
    slices = -(-min(len(sources), len(targets)) // MOST_CANDIDATES)
    for part in range(slices):
        i, i_end = (len(sources) * p // slices for p in (part, part + 1))
        j, j_end = (len(targets) * p // slices for p in (part, part + 1))
        rows, columns = sources[i:i_end], targets[j:j_end]
        distance = rules.distances(rows, columns)
        if rules.threshold is not None:
            distance[squares(rows[:, :1], columns[:, :1])[0] > rules.threshold] = np.inf
        for row, column in rules.pairs(distance, first and part == 0):
            yield i + row, j + column
