"""A graph network of branch probability, after GraalNN in Čugurović's dissertation.

A block's state begins with the features of the edges that enter and leave it, and its function's
calling context. Rounds of message passing along the CFG, in both directions, then let each edge's
score depend on the branches before and after it.

Every layer is a sum of terms `gather @ input @ weights`, where `gather` is a sparse matrix. That is
little enough to differentiate here, so no library for training is needed.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from hotorder.core.metrics import Floats, Integers
from hotorder.predict.learned import context, features
from hotorder.predict.learned.examples import Examples, joined, softmax

WIDTH, EPOCHS, RATE, DECAY = 48, 2, 0.002, 1
CHUNK, CHUNKS_PER_BATCH = 8, 12
"""A batch has so many runs of so many consecutive functions."""

LAYERS: Mapping[str, list[tuple[str, str]]] = {
    "edge": [("same", "features")],
    "block 0": [("entering", "edge"), ("leaving", "edge"), ("function", "context")],
    "block 1": [("same", "block 0"), ("successors", "block 0"), ("predecessors", "block 0")],
    "block 2": [("same", "block 1"), ("successors", "block 1"), ("predecessors", "block 1")],
    "branch": [("same", "edge"), ("source", "block 2"), ("target", "block 2")],
    "score": [("same", "branch")],
}
"""For each layer, the gather and the input of each of its terms. All but the last end in a ReLU."""

type Array = NDArray[np.float32]
type Weights = dict[tuple[str, str], Array]
"""By layer and gather. The gather `bias` has the layer's bias."""


class GraphNetwork:
    def __init__(self, examples: Examples, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        inputs = {"features": examples.matrix, "context": examples.contexts}
        self._scales = {name: (x.mean(axis=0), x.std(axis=0) + 0.1) for name, x in inputs.items()}
        widths = {"features": len(features.NAMES), "context": context.SIZE, "score": 1}
        self.weights: Weights = {}
        for layer, terms in LAYERS.items():
            width = widths.setdefault(layer, WIDTH)
            self.weights[layer, "bias"] = np.zeros(width, np.float32)
            for gather, source in terms:
                drawn = self._random.standard_normal((widths[source], width), np.float32)
                self.weights[layer, gather] = drawn / (widths[source] * len(terms)) ** 0.5

    def train(self, examples: Examples) -> None:
        """By AdamW, at a rate that falls to 0."""
        chunks = list(examples.chunks(CHUNK))
        steps = max(EPOCHS * len(chunks) // CHUNKS_PER_BATCH, 20)
        means, squares = ({key: 0 * w for key, w in self.weights.items()} for _ in range(2))
        for step in range(steps):
            picked = self._random.integers(len(chunks), size=CHUNKS_PER_BATCH)
            rate = RATE * min((step + 1) / 20, 1 - step / steps)
            for key, gradient in self.gradients(joined([chunks[i] for i in picked])):
                means[key] += 0.1 * (gradient - means[key])
                squares[key] += 0.01 * (gradient**2 - squares[key])
                change = means[key] / (np.sqrt(squares[key]) + 1e-6)
                self.weights[key] -= rate * (change + DECAY * self.weights[key])

    def scores(self, examples: Examples) -> Floats:
        values, _ = self._forward(examples)
        return features.prior(examples.matrix) + values["score"][:, 0]

    def gradients(self, examples: Examples) -> list[tuple[tuple[str, str], Array]]:
        """Of the weighted cross-entropy."""
        values, gathers = self._forward(examples)
        shares = softmax(features.prior(examples.matrix) + values["score"][:, 0], examples.degrees)
        errors = (examples.weights * (shares - examples.shares)).astype(np.float32)
        by_value: dict[str, Any] = {"score": errors[:, None]}
        found = []
        for layer, terms in reversed([*LAYERS.items()]):
            by_sum = by_value[layer] * (layer == "score" or values[layer] > 0)
            found.append(((layer, "bias"), by_sum.sum(axis=0)))
            for gather, source in terms:
                by_term = by_sum if gather == "same" else gathers[gather].T @ by_sum
                found.append(((layer, gather), values[source].T @ by_term))
                if source in LAYERS:
                    passed = by_term @ self.weights[layer, gather].T
                    by_value[source] = by_value.get(source, 0) + passed
        return found

    def _forward(self, examples: Examples) -> tuple[dict[str, Array], dict[str, csr_array]]:
        inputs, gathers = (
            {"features": examples.matrix, "context": examples.contexts},
            dict(_gathers(examples)),
        )
        values = {
            name: ((inputs[name] - mean) / spread).clip(-5, 5)
            for name, (mean, spread) in self._scales.items()
        }
        for layer, terms in LAYERS.items():
            total = self.weights[layer, "bias"]
            for gather, source in terms:
                term = values[source] @ self.weights[layer, gather]
                total = total + (term if gather == "same" else gathers[gather] @ term)
            values[layer] = total if layer == "score" else np.maximum(total, 0)
        return values, gathers


def _gathers(examples: Examples) -> Iterator[tuple[str, csr_array]]:
    """Each takes the mean over the related rows of its input."""
    blocks, rows = int(examples.sizes.sum()), np.arange(len(examples.row_edges))

    def mean(into: Integers, of: Integers, shape: tuple[int, int]) -> csr_array:
        links = csr_array((np.ones(len(into), np.float32), (into, of)), shape=shape)
        return csr_array(diags_array(1 / links.sum(axis=1).clip(1)) @ links)

    sources, targets = examples.edges.T
    starts, ends = examples.edges[examples.row_edges].T
    owners = np.arange(len(examples.sizes)).repeat(examples.sizes)
    yield "successors", mean(sources, targets, (blocks, blocks))
    yield "predecessors", mean(targets, sources, (blocks, blocks))
    yield "entering", mean(ends, rows, (blocks, len(rows)))
    yield "leaving", mean(starts, rows, (blocks, len(rows)))
    yield "source", mean(rows, starts, (len(rows), blocks))
    yield "target", mean(rows, ends, (len(rows), blocks))
    yield "function", mean(np.arange(blocks), owners, (blocks, len(examples.sizes)))
