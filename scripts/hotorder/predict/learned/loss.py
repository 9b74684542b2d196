"""A loss on the order of blocks, differentiated through the propagation of frequencies.

The frequencies f of all functions solve one sparse system, f = entries + P'f. The transposed
system then says what one more unit of flow into each block would cost, and so what each
probability should be.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import expit

from hotorder.core.metrics import Floats, Integers
from hotorder.predict.learned.examples import Examples, per_branch, softmax

SOFTNESS = 0.4
"""The difference of logarithms over which a pair turns from wrong to right."""
CALIBRATION = 1
"""The weight of the cross-entropy."""
SIZES = 0.4
"""The weight of the cross-entropy of the blocks' shares, which gives loops their trip counts."""
LEAK = 1e-4
"""What a back edge loses, so that an endless loop has a frequency."""
DRAWS = 8


class Flow:
    """The frequencies of all blocks, given the probability of each row."""

    def __init__(self, examples: Examples, probabilities: Floats) -> None:
        self._examples, self._probabilities = examples, probabilities
        sources, targets = examples.edges.T
        self._passing = examples.estimates.copy()
        self._passing[examples.row_edges] = probabilities
        self._passing *= np.where(targets > sources, 1, 1 - LEAK)
        entries = np.zeros(size := examples.sizes.sum())
        entries[examples.sizes.cumsum() - examples.sizes] = 1
        flow = sparse.csc_array((self._passing, (targets, sources)), (size, size))
        # In reverse postorder the system is triangular but for the back edges.
        self._system = splu(sparse.eye_array(size, format="csc") - flow, "NATURAL", 0, 1, 1)
        self.frequencies: Floats = np.maximum(self._system.solve(entries), 1e-200)

    def gaps(self, pairs: Integers) -> Floats:
        """For each pair, the logarithm of how much hotter its first block is."""
        heat = np.log(self.frequencies)
        return heat[pairs[:, 0]] - heat[pairs[:, 1]]

    def shares(self) -> Floats:
        """Each block's share of its function's executions."""
        return self.frequencies / per_branch(self.frequencies, self._examples.sizes)

    def gradient(self, by_heat: Floats) -> Floats:
        """From the gradient for the logarithm of each frequency to that for each row's score."""
        examples = self._examples
        costs = self._system.solve(by_heat / self.frequencies, "T")
        sources, targets = examples.edges[examples.row_edges].T
        by_flow: Floats = (
            self.frequencies[sources] * self._passing[examples.row_edges] * costs[targets]
        )
        return by_flow - self._probabilities * per_branch(by_flow, examples.degrees)


class Loss:
    """Misordered pairs, smoothed, plus cross-entropies to keep probabilities and sizes honest."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        # A pair that the graph alone orders would only pull probabilities away from 0 and 1.
        draws = np.random.default_rng(0).normal(0, 2, (DRAWS, len(examples.shares)))
        flows = (Flow(examples, softmax(scores, examples.degrees)) for scores in draws)
        right = np.array([flow.gaps(examples.pairs) > 0.01 for flow in flows])
        undecided = right.any(axis=0) & ~right.all(axis=0)
        self._pairs, self._stakes = examples.pairs[undecided], examples.stakes[undecided]

    def __call__(self, scores: Floats) -> tuple[float, Floats]:
        """The loss, and its gradient for the score of each row."""
        examples = self._examples
        probabilities = softmax(scores, examples.degrees)
        flow = Flow(examples, probabilities)
        wrong = expit(-flow.gaps(self._pairs) / SOFTNESS)
        by_gap, size = -self._stakes * wrong * (1 - wrong) / SOFTNESS, len(examples.heats)
        hotter, colder = (np.bincount(blocks, by_gap, size) for blocks in self._pairs.T)
        heats, shares = SIZES * examples.heats, flow.shares()
        by_size = shares * per_branch(heats, examples.sizes) - heats
        gradient = flow.gradient(hotter - colder + by_size)
        weights = CALIBRATION * examples.weights
        entropy = weights * examples.shares @ np.log(probabilities) + heats @ np.log(shares)
        loss = self._stakes @ wrong - entropy
        return loss, gradient + weights * (probabilities - examples.shares)
