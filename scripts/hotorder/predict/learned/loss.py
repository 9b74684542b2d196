"""A loss on the order of blocks, differentiated through the propagation of frequencies.

The frequencies f of all functions solve one sparse system, f = entries + P'f. The transposed
system then says what one more unit of flow into each block would cost, and so what each
probability should be.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import expit

from hotorder.predict.learned.examples import Examples, Floats, per_branch, softmax

SOFTNESS = 0.4
"""The difference of logarithms over which a pair turns from wrong to right."""
CALIBRATION = 0.3
"""The weight of the cross-entropy."""
LEAK = 1e-4
"""What a back edge loses, so that an endless loop has a frequency."""
DRAWS = 8


class Loss:
    """Misordered pairs, smoothed, plus some cross-entropy to keep the probabilities honest."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self._sources, self._targets = examples.edges.T
        self._entries = np.zeros(examples.sizes.sum())
        self._entries[examples.sizes.cumsum() - examples.sizes] = 1
        # A pair that the graph alone orders would only pull probabilities away from 0 and 1.
        generator = np.random.default_rng(0)
        draws = (generator.normal(0, 2, len(examples.shares)) for _ in range(DRAWS))
        ordered = np.array([self.gaps(softmax(scores, examples.ways)) > 0.01 for scores in draws])
        open_ = ordered.any(axis=0) & ~ordered.all(axis=0)
        self._hot, self._cold = examples.pairs[open_].T
        self._stakes = examples.stakes[open_]

    def gaps(self, probabilities: Floats) -> Floats:
        """For each pair, the logarithm of how much hotter its first block is estimated to be."""
        heat = np.log(self._flow(probabilities)[1])
        return heat[self._examples.pairs[:, 0]] - heat[self._examples.pairs[:, 1]]

    def __call__(self, scores: Floats) -> tuple[float, Floats]:
        """The loss, and its gradient for the score of each row."""
        examples = self._examples
        probabilities = softmax(scores, examples.ways)
        system, frequencies, passing = self._flow(probabilities)
        heat = np.log(frequencies) / SOFTNESS
        wrong = expit(heat[self._cold] - heat[self._hot])
        pull = self._stakes * wrong * (1 - wrong) / SOFTNESS
        by_heat = np.bincount(self._cold, pull, len(heat)) - np.bincount(self._hot, pull, len(heat))
        costs = system.solve(by_heat / frequencies, "T")
        by_flow = (frequencies[self._sources] * passing * costs[self._targets])[examples.row_edges]
        gradient = by_flow - probabilities * per_branch(by_flow, examples.ways)

        weights = CALIBRATION * examples.weights
        loss = self._stakes @ wrong - (weights * examples.shares) @ np.log(probabilities)
        return loss, gradient + weights * (probabilities - examples.shares)

    def _flow(self, probabilities: Floats) -> tuple[Any, Floats, Floats]:
        """The factorized system, the frequencies, and the share that each edge passes on."""
        passing = np.where(self._targets > self._sources, 1, 1 - LEAK)
        passing[self._examples.row_edges] *= probabilities
        size = len(self._entries)
        flow = sparse.csc_array((passing, (self._targets, self._sources)), (size, size))
        # In reverse postorder the system is triangular but for the back edges.
        system = splu(sparse.eye_array(size, format="csc") - flow, "NATURAL", 0, 1, 1)
        return system, np.maximum(system.solve(self._entries), 1e-200), passing
