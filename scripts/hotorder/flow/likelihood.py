"""The conserved flow that best explains noisy measurements, given predicted probabilities.

`fit` suits counts that are exact or plainly false. Timer samples are neither: each is off by some
factor, and most blocks have none. So here each function is a Markov chain, whose unknowns are its
entry count and the log odds of its edges. Any choice of those gives a conserved flow in which every
reachable block runs. L-BFGS finds the choice of the highest posterior probability:

- A measurement's error is in its logarithm. Its loss is pseudo-Huber, so that a block which waits
  for memory does not drag its neighbours along.
- A block without samples ran too seldom to draw one, which is an upper bound and not 0.
- The odds of an edge have a normal prior around the predicted ones. That alone decides a branch of
  which the samples say nothing.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csc_array, csr_array, eye_array
from scipy.sparse.linalg import SuperLU, splu

from hotorder.core.cfg import Graph
from hotorder.core.profile import Profile
from hotorder.flow.propagate import Probabilities

PRIOR_SPREAD = 4
"""Of an edge's log odds. Most real branches go almost always one way, so it is wide."""
KNEE = 1.5
"""From so many standard deviations on, a loss grows linearly."""
LEAK = 1e-10
"""The flow that each edge loses, so that a loop without an exit has a finite count."""
MOST_STEPS = 500
UNSEEN = 0.1
"""The samples that the first guess gives to code which has none."""
_TINY = 1e-100

type Vector = NDArray[np.float64]
type BlockSum = Mapping[tuple[int, int], float]
"""The coefficient of each block, which goes by the number of its graph and its own."""


class Measurement(NamedTuple):
    """A sum of counts should come to so many `samples`."""

    terms: BlockSum
    samples: float
    spread: float
    """The standard deviation of its logarithm that remains with many samples."""


class Balance(NamedTuple):
    """Two sums of counts should be equal, as the calls to a function and its entries."""

    calls: BlockSum
    entries: BlockSum
    spread: float
    excess_spread: float
    """The one that holds if `entries` is the larger."""


def most_likely(
    graphs: Sequence[Graph],
    priors: Sequence[Probabilities],
    measurements: Sequence[Measurement],
    balances: Sequence[Balance] = (),
    inlined: Mapping[int, BlockSum] = {},
) -> list[Profile]:
    """All sums must be of blocks that can be reached.

    A graph whose number is in `inlined` is entered exactly as often as those blocks run, which
    belong to graphs before it.
    """
    chains = _Chains(graphs, inlined)
    prior = np.log([p for shares in priors for each in shares for p in each])
    measured = chains.matrix([each.terms for each in measurements])
    samples, spread = np.array([each[1:] for each in measurements]).reshape(-1, 2).T
    precision, silence = samples / (samples * spread**2 + 1), np.exp(-samples)
    calls = chains.matrix([each.calls for each in balances])
    entries = chains.matrix([each.entries for each in balances])
    spreads = np.array([each[2:] for each in balances]).reshape(-1, 2).T

    def loss(unknowns: Vector) -> tuple[float, Vector]:
        flow = chains.flow(unknowns)
        expected, made, entered = (m @ flow.counts + _TINY for m in (measured, calls, entries))
        misses, slopes = _huber(np.log(expected / (samples + _TINY)), precision)
        excess = np.log(entered / made)
        imbalances, pulls = _huber(excess, np.where(excess > 0, spreads[1], spreads[0]) ** -2)
        surprise, by_odds = _huber(unknowns[: len(prior)] - prior, np.array(PRIOR_SPREAD**-2))
        total = misses + imbalances + silence @ np.log1p(expected) + surprise
        by_count = (slopes / expected + silence / (1 + expected)) @ measured
        by_count += (pulls / entered) @ entries - (pulls / made) @ calls
        gradient = chains.gradient(flow, by_count)
        gradient[: len(prior)] += by_odds
        return total, gradient

    start = chains.first_guess(prior, measured, samples)
    options = {"maxiter": MOST_STEPS, "ftol": 1e-6}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    return chains.profiles(chains.flow(best.x))


def _huber(errors: Vector, precision: Vector) -> tuple[float, Vector]:
    """The sum of the losses, and the derivative of each."""
    roots = np.sqrt(1 + precision * (errors / KNEE) ** 2)
    return KNEE**2 * float((roots - 1).sum()), precision * errors / roots


class _Flow(NamedTuple):
    probabilities: Vector
    entries: Vector
    counts: Vector
    factors: SuperLU


class _Chains:
    """All graphs as one. Its unknowns are each edge's log odds, then each graph's log entries."""

    def __init__(self, graphs: Sequence[Graph], inlined: Mapping[int, BlockSum]) -> None:
        self._graphs = graphs
        *self._firsts, self._size = np.cumsum([0, *map(len, graphs)]).tolist()
        placed = zip(graphs, self._firsts, strict=True)
        edges = [(first + u, first + v) for graph, first in placed for u, v in graph.edges]
        self._sources, self._targets = np.array(edges, dtype=int).reshape(-1, 2).T
        self._is_free = np.array([number not in inlined for number in range(len(graphs))])
        calls = {self._firsts[number]: blocks for number, blocks in inlined.items()}
        entered = self.matrix([calls.get(block, {}) for block in range(self._size)])
        self._fixed = csc_array(eye_array(self._size) - entered)

    def matrix(self, sums: Sequence[BlockSum]) -> csr_array:
        rows = np.repeat(np.arange(len(sums)), [len(each) for each in sums]).astype(int)
        columns = [self._firsts[graph] + block for each in sums for graph, block in each]
        values = [float(value) for each in sums for value in each.values()]
        return csr_array((values, (rows, columns)), shape=(len(sums), self._size))

    def flow(self, unknowns: Vector) -> _Flow:
        """Solve `counts = entries + probabilities * counts`."""
        odds, entries = np.split(np.exp(unknowns.clip(-100, 100)), [len(self._sources)])
        probabilities, entries = odds / self._by_source(odds), entries * self._is_free
        shape, places = (self._size, self._size), (self._targets, self._sources)
        moves = csc_array((probabilities * (1 - LEAK), places), shape=shape)
        # Without pivoting, even the smallest count has few rounding errors.
        factors = splu(self._fixed - moves, "NATURAL", 0, 1, 1)
        entering = np.bincount(self._firsts, entries, self._size)
        return _Flow(probabilities, entries, factors.solve(entering).clip(0), factors)

    def gradient(self, flow: _Flow, by_count: Vector) -> Vector:
        """From the derivatives by each count to those by the unknowns: the adjoint method."""
        by_inflow = flow.factors.solve(by_count, "T")
        by_edge = flow.counts[self._sources] * flow.probabilities * by_inflow[self._targets]
        by_odds = by_edge - flow.probabilities * self._by_source(by_edge)
        return np.concatenate([by_odds, flow.entries * by_inflow[self._firsts]])

    def first_guess(self, prior: Vector, measured: csr_array, samples: Vector) -> Vector:
        """Send flow towards the samples, and as much of it as would draw them all."""
        costs, cover = measured.sum(axis=1), measured.sign()
        known = cover.sum(axis=0)
        rough = np.log((samples + UNSEEN) / costs) @ cover / known.clip(1)
        ahead = np.where(known[self._targets], rough[self._targets], rough[self._sources])
        odds = prior + ahead - self._by_source(ahead) / self._by_source(np.ones(len(ahead)))
        unknowns = np.concatenate([odds, np.zeros(len(self._graphs))])
        drawn = np.add.reduceat(self.flow(unknowns).counts * measured.sum(axis=0), self._firsts)
        seen = np.add.reduceat((samples / costs) @ measured, self._firsts)
        unknowns[len(prior) :] = np.log(np.where(drawn > 0, (seen + UNSEEN) / (drawn + _TINY), 1))
        return unknowns

    def profiles(self, flow: _Flow) -> list[Profile]:
        taken = iter((flow.counts[self._sources] * flow.probabilities).tolist())
        bounds = pairwise([*self._firsts, self._size])
        return [
            Profile(graph, flow.counts[start:stop].tolist(), {e: next(taken) for e in graph.edges})
            for graph, (start, stop) in zip(self._graphs, bounds, strict=True)
        ]

    def _by_source(self, values: Vector) -> Vector:
        """For each edge, the sum of `values` over all edges that leave its block."""
        return np.bincount(self._sources, values, self._size)[self._sources]
