"""From the artifact's projectors to ours, one change at a time. No step is a registered method."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hotorder.match import hash, hash_artifact, histogram, histogram_artifact
from hotorder.match.histogram import Distances, Pairs
from hotorder.project.template import Matcher, Transfer, copied, repaired, summed


class Step(NamedTuple):
    """A projector that has one change more than the step before it."""

    name: str
    change: str
    match: Matcher
    transfer: Transfer = summed


def in_turn(distance: Distances, _: bool) -> Pairs:
    """Algorithms 6 and 7 to the letter: each row in turn takes the nearest column that is free.

    >>> list(in_turn(np.array([[2.0, 3], [1, 9]]), True))
    [(0, 0), (1, 1)]
    """
    taken = np.zeros(distance.shape[1])
    for row in range(min(distance.shape)):
        column = int((distance[row] + taken).argmin())
        taken[column] = np.inf
        yield row, column


def _histogram(rules: histogram.Rules) -> Matcher:
    return partial(histogram.match, rules=rules)


_ARTIFACT = "As the authors' artifact does it"
_REPAIR = "A minimum-cost flow makes the counts conserved"
_NO_THRESHOLD = histogram.Rules(pairs=histogram_artifact.in_rounds)

STEPS = {
    "hash": [
        Step("artifact", _ARTIFACT, hash_artifact.match),
        Step(
            "distance",
            "Algorithm 4's, in which position breaks a tie",
            partial(hash.match, one_to_one=False),
        ),
        Step(
            "one-to-one",
            "A block is taken once, and one without a candidate stays unmatched",
            hash.match,
            copied,
        ),
        Step("repair", _REPAIR, hash.match, repaired),
    ],
    "histogram": [
        Step("artifact", _ARTIFACT, histogram_artifact.match),
        Step(
            "distance",
            "Definition 4.5's, over all blocks and neighbours",
            _histogram(_NO_THRESHOLD._replace(threshold=histogram_artifact.THRESHOLD)),
        ),
        Step("threshold", "No match is refused for its distance", _histogram(_NO_THRESHOLD)),
        Step(
            "order of Algorithms 6, 7",
            "Each region in turn takes the nearest free one, and keeps it",
            _histogram(histogram.Rules(pairs=in_turn)),
        ),
        Step("order of Example 4.2", "The closest pair is matched first", histogram.match),
        Step(
            "one-to-one",
            "A block gets its match's count, and not a sum of edges",
            histogram.match,
            copied,
        ),
        Step("repair", _REPAIR, histogram.match, repaired),
    ],
}
"""For each of our projectors. The first step is its `-artifact` version, and the last is itself."""
