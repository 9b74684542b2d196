"""Histogram-based matching as the authors' artifact does it. docs/protocol.md describes that."""

from functools import partial

import numpy as np

from hotorder.match import histogram
from hotorder.match.histogram import Distances, Pairs, Rules, squares
from hotorder.match.regions import Histograms

ROUNDS = 3
THRESHOLD = 25


def distances(sources: Histograms, targets: Histograms) -> Distances:
    """`own + before/(p+1) + after/(s+1) + √p + √s`, where the first three are squared distances.

    `p` and `s` are the differences in the numbers of predecessors and of successors.
    """
    differences = np.abs(sources[..., -1].T[:, :, None] - targets[..., -1].T[:, None, :])
    terms = squares(sources, targets) / (differences + 1) + np.sqrt(differences)
    total: Distances = terms.sum(axis=0)
    return total


def in_rounds(distance: Distances, first: bool) -> Pairs:
    """Each unmatched row takes the nearest column that is free or held at a greater distance.

    A row that loses its column tries again in the next round. The `first` region of a level, if it
    finds nothing, takes the first column for good.

    >>> sorted(in_rounds(np.array([[2.0, 3], [1, 9]]), first=True))
    [(0, 1), (1, 0)]
    """
    held_at = np.full(distance.shape[1], np.inf)
    holders: dict[int, int] = {}
    for _ in range(ROUNDS):
        for row in sorted(set(range(len(distance))) - set(holders.values())):
            offers = np.where(distance[row] < held_at, distance[row], np.inf)
            column = int(offers.argmin())
            if offers[column] < np.inf:
                holders[column], held_at[column] = row, offers[column]
            elif first and row == 0:
                holders[0], held_at[0] = 0, 0
    return [(row, column) for column, row in holders.items()]


RULES = Rules(distances, isolated=True, threshold=THRESHOLD, pairs=in_rounds)
match = partial(histogram.match, rules=RULES)
