"""Soft constraints on the counts of a function, as projection and refresh state them for `fit`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hotorder.core.cfg import Graph


class SoftConstraint(NamedTuple):
    """A sum over blocks and edges should come to `total`. Each unit missed costs `weight`."""

    terms: Mapping[Any, float]
    """The coefficient of each block and edge."""
    total: float
    weight: float
    skew: float = 0
    """Makes the cost one-sided: a unit too few costs `weight * (1 - skew)`, and a unit too many
    `weight * (1 + skew)`. So 1 makes `total` an upper bound, and -1 a lower bound."""


def branch_ratio(
    graph: Graph, block: int, taken: Sequence[float], weight: float, bias: float = 0
) -> list[SoftConstraint]:
    """For each successor, that `block` goes there in the proportion that `taken` gives.

    If nothing was taken, the successors are equally likely. With a `bias`, flow that other
    constraints force to depart from the ratio prefers a likely successor to an unlikely one.

    >>> branch_ratio(Graph("f", ("if", "then", "else"), ((1, 2), (), ())), 0, [3, 1], 5)[0]
    SoftConstraint(terms={(0, 1): 1, 0: -0.75}, total=0, weight=5, skew=-0.0)
    """
    total = sum(taken)
    probabilities = (count / total if total else 1 / len(taken) for count in taken)
    return [
        SoftConstraint({(block, successor): 1, block: -p}, 0, weight, bias * (1 - 2 * p))
        for successor, p in zip(graph.successors[block], probabilities, strict=True)
    ]
