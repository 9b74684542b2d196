"""Functions that ran, with their features and true counts, as flat arrays to train on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import Function, Module
from hotorder.core.loops import find_loops
from hotorder.predict.learned import features, model
from hotorder.predict.learned.features import Rows

MOST_BLOCKS = 200
"""A larger function is left out: it costs as much as many others, and counts as one."""
PAIRS_PER_BLOCK = 8

type Indices = NDArray[np.int64]
type Floats = NDArray[np.float64]


class Examples(NamedTuple):
    """Any number of functions. The blocks of each are numbered in reverse postorder."""

    sizes: Indices
    """The blocks of each function."""
    marks: Indices
    """The `model.mark` of each function."""
    edges: Indices
    """Source and target."""
    ways: Indices
    """The rows of each branch."""
    matrix: NDArray[np.float32]
    row_edges: Indices
    shares: Floats
    """The true probability of each row, as a mean over the inputs."""
    weights: Floats
    """For each row, about what share of its function's pairs of blocks its branch decides."""
    pairs: Indices
    """A sample of pairs of blocks, the one that is more often the hotter first."""
    stakes: Floats
    """What ordering each pair rightly adds to its function's `distinct`, as a fraction."""

    def weighted(self, factors: float | Floats) -> "Examples":
        """By one factor, or by one for each function."""
        by_block = np.broadcast_to(factors, self.sizes.shape).repeat(self.sizes)
        return self._replace(
            weights=self.weights * by_block[self.edges[self.row_edges, 0]],
            stakes=self.stakes * by_block[self.pairs[:, 0]],
        )


def joined(parts: Sequence[Examples]) -> Examples:
    blocks = np.cumsum([0, *(part.sizes.sum() for part in parts)])
    edges = np.cumsum([0, *(len(part.edges) for part in parts)])
    shifted = (
        part._replace(edges=part.edges + b, pairs=part.pairs + b, row_edges=part.row_edges + e)
        for part, b, e in zip(parts, blocks, edges, strict=False)
    )
    return Examples(*map(np.concatenate, zip(*shifted, strict=True)))


def examples(module: Module, counters: NDArray[np.int64]) -> Iterator[Examples]:
    """One for each function. `counters` has the profiler's row for each input."""
    ends = np.cumsum([1 + len(function.edges) for function in module.values()])
    ran = {
        name: counts[counts[:, 0] > 0]
        for name, counts in zip(module, np.hsplit(counters, ends), strict=False)
        if counts[:, 1:].any() and len(module[name]) <= MOST_BLOCKS
    }
    for name, rows in features.extract(module, ran):
        if rows.branches:
            yield _example(module[name], rows, ran[name])


def _example(function: Function, rows: Rows, counts: NDArray[np.int64]) -> Examples:
    order = find_loops(function).order
    rank = np.full(len(function), -1)
    rank[order] = range(len(order))
    edges = rank[np.array(function.edges)]
    live = edges[:, 0] >= 0
    edges, taken = edges[live], counts[:, 1:][:, live]
    blocks = np.zeros((len(order), len(counts)))
    np.add.at(blocks, [0, *edges[:, 1]], np.vstack([counts[:, 0], taken.T]))

    ways = np.array([len(function.successors[block]) for block in rows.branches])
    row_edges = np.flatnonzero(np.isin(edges[:, 0], rank[rows.branches]))
    chosen = taken[:, row_edges].T.astype(float)
    totals = per_branch(chosen, ways)
    reached = (totals > 0).sum(axis=1)
    shares = (chosen / np.maximum(totals, 1)).sum(axis=1) / np.maximum(reached, 1)
    region = per_branch(features.column(rows.matrix, "region_share"), ways)
    weights = reached / len(counts) * np.clip(region, 1 / len(order), 0.5)
    pairs, stakes = _pairs(blocks)
    sizes, marks = np.array([len(order)]), np.array([model.mark(function)])
    return Examples(
        sizes, marks, edges, ways, rows.matrix, row_edges, shares, weights, pairs, stakes
    )


def _pairs(blocks: Floats) -> tuple[Indices, Floats]:
    pairs = np.transpose(np.triu_indices(len(blocks), 1))
    pairs = np.random.default_rng(0).permutation(pairs)[: PAIRS_PER_BLOCK * len(blocks)]
    wins = np.sign(blocks[pairs[:, 0]] - blocks[pairs[:, 1]])
    stakes = (wins / np.maximum(np.abs(wins).sum(axis=0), 1)).mean(axis=1)
    pairs = np.where(stakes[:, None] > 0, pairs, pairs[:, ::-1])
    return pairs[stakes != 0], np.abs(stakes[stakes != 0])


def per_branch(values: Floats, ways: Indices) -> Floats:
    """For each row, the sum of `values` over the rows of its branch."""
    return np.add.reduceat(values, ways.cumsum() - ways).repeat(ways, axis=0)


def softmax(scores: Floats, ways: Indices) -> Floats:
    odds = np.exp(np.clip(scores, -15, 15))
    return odds / per_branch(odds, ways)
