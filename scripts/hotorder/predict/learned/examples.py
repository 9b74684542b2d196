"""Functions that ran, with their features and true counts, as flat arrays to train on."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import Function, Module
from hotorder.core.loops import find_loops
from hotorder.core.metrics import Floats, Integers
from hotorder.llvm.layout import RunCounts
from hotorder.predict.learned import context, features, model
from hotorder.predict.learned.features import Rows

MOST_BLOCKS = 200
"""A larger function is left out: it costs as much as many others, and counts as one."""
PAIRS_PER_BLOCK = 8


class Examples(NamedTuple):
    """Any number of functions. The blocks of each are numbered in reverse postorder."""

    sizes: Integers
    """How many blocks each function has."""
    checksums: Integers
    """The `model.checksum` of each function."""
    contexts: NDArray[np.float32]
    """The calling context of each function."""
    heats: Floats
    """Each block's share of its function's executions, times the function's weight."""
    edges: Integers
    """Source and target."""
    estimates: Floats
    """LLVM's probability of each edge, which stays for one that has no row, as an `invoke`'s."""
    degrees: Integers
    """How many successors, and so rows, each branch has."""
    matrix: NDArray[np.float32]
    """A row of features for each successor of each branch."""
    row_edges: Integers
    """Which of `edges` each row is of."""
    shares: Floats
    """The true probability of each row, as a mean over the inputs."""
    weights: Floats
    """For each row, about what share of its function's pairs of blocks its branch decides."""
    pairs: Integers
    """A sample of pairs of blocks, the one that is more often the hotter first."""
    stakes: Floats
    """What ordering each pair rightly adds to its function's `distinct`, as a fraction."""

    def weighted(self, factors: float | Floats) -> Examples:
        """By one factor, or by one for each function."""
        by_block = np.broadcast_to(factors, self.sizes.shape).repeat(self.sizes)
        return self._replace(
            heats=self.heats * by_block,
            weights=self.weights * by_block[self.edges[self.row_edges, 0]],
            stakes=self.stakes * by_block[self.pairs[:, 0]],
        )

    def chunks(self, size: int) -> Iterator[Examples]:
        """Parts of `size` functions, which `joined` would put together again."""
        firsts = np.arange(0, len(self.sizes), size)
        blocks = np.append((self.sizes.cumsum() - self.sizes)[firsts], self.sizes.sum())

        def bounds(its_blocks: Integers) -> Integers:
            """Where each part begins among items that are listed function by function."""
            return np.searchsorted(
                np.searchsorted(blocks, its_blocks, "right"), range(1, len(blocks) + 1)
            )

        edges, pairs = bounds(self.edges[:, 0]), bounds(self.pairs[:, 0])
        rows = np.searchsorted(self.row_edges, edges)
        branches = np.searchsorted(self.degrees.cumsum(), rows, "right")
        for i, first in enumerate(firsts):
            e, r, b, p = (slice(*each[i : i + 2]) for each in (edges, rows, branches, pairs))
            yield Examples(
                self.sizes[own := slice(first, first + size)],
                self.checksums[own],
                self.contexts[own],
                self.heats[blocks[i] : blocks[i + 1]],
                self.edges[e] - blocks[i],
                self.estimates[e],
                self.degrees[b],
                self.matrix[r],
                self.row_edges[r] - edges[i],
                self.shares[r],
                self.weights[r],
                self.pairs[p] - blocks[i],
                self.stakes[p],
            )


def joined(parts: Sequence[Examples]) -> Examples:
    blocks = np.cumsum([0, *(part.sizes.sum() for part in parts)])
    edges = np.cumsum([0, *(len(part.edges) for part in parts)])
    shifted = (
        part._replace(edges=part.edges + b, pairs=part.pairs + b, row_edges=part.row_edges + e)
        for part, b, e in zip(parts, blocks, edges, strict=False)
    )
    return Examples(*map(np.concatenate, zip(*shifted, strict=True)))


def examples(module: Module, counts: Mapping[str, RunCounts]) -> Iterator[Examples]:
    """One for each function that took a branch. `counts` have a row for each input."""
    ran = {
        name: RunCounts(blocks[blocks[:, 0] > 0], edges[blocks[:, 0] > 0])
        for name, (blocks, edges) in counts.items()
        if edges.any() and len(module[name]) <= MOST_BLOCKS
    }
    contexts = context.contexts(module)
    for name, rows in features.extract(module, ran):
        if rows.branches:
            yield _example(module[name], rows, contexts[name], ran[name])


def _example(
    function: Function, rows: Rows, called: NDArray[np.float32], counts: RunCounts
) -> Examples:
    order = find_loops(function).order
    rank = np.full(len(function), -1)
    rank[order] = range(len(order))
    edges = rank[np.array(function.edges)]
    live = edges[:, 0] >= 0
    edges, taken, blocks = edges[live], counts.edges[:, live], counts.blocks[:, order].T

    degrees = np.array([len(function.successors[block]) for block in rows.branches])
    row_edges = np.flatnonzero(np.isin(edges[:, 0], rank[rows.branches]))
    chosen = taken[:, row_edges].T.astype(float)
    totals = per_branch(chosen, degrees)
    reached = (totals > 0).sum(axis=1)
    shares = (chosen / np.maximum(totals, 1)).sum(axis=1) / np.maximum(reached, 1)
    region = per_branch(features.column(rows.matrix, "region_share"), degrees)
    weights = reached / len(taken) * np.clip(region, 1 / len(order), 0.5)
    pairs, stakes = _pairs(blocks.astype(float))
    sizes, checksums = np.array([len(order)]), np.array([model.checksum(function)])
    return Examples(
        sizes,
        checksums,
        called[None],
        (blocks / blocks.sum(axis=0)).mean(axis=1),
        edges,
        np.concatenate(function.probabilities)[live],
        degrees,
        rows.matrix,
        row_edges,
        shares,
        weights,
        pairs,
        stakes,
    )


def _pairs(blocks: Floats) -> tuple[Integers, Floats]:
    pairs = np.transpose(np.triu_indices(len(blocks), 1))
    pairs = np.random.default_rng(0).permutation(pairs)[: PAIRS_PER_BLOCK * len(blocks)]
    wins = np.sign(blocks[pairs[:, 0]] - blocks[pairs[:, 1]])
    stakes = (wins / np.maximum(np.abs(wins).sum(axis=0), 1)).mean(axis=1)
    pairs = np.where(stakes[:, None] > 0, pairs, pairs[:, ::-1])
    return pairs[stakes != 0], np.abs(stakes[stakes != 0])


def per_branch(values: Floats, degrees: Integers) -> Floats:
    """For each row, the sum of `values` over the rows of its branch."""
    return np.add.reduceat(values, degrees.cumsum() - degrees).repeat(degrees, axis=0)


def softmax(scores: Floats, degrees: Integers) -> Floats:
    odds = np.exp(np.clip(scores, -15, 15))
    return odds / per_branch(odds, degrees)
