"""Branch probabilities from boosted trees, propagated.

After GraalSP, in Čugurović, "Prediction of Program Profiles Using Machine Learning Techniques".
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from hotorder.core.cfg import Graph, Module
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profiles
from hotorder.flow.propagate import Probabilities, propagate
from hotorder.predict.learned import features
from hotorder.predict.learned.examples import softmax
from hotorder.predict.learned.guards import guarded
from hotorder.predict.learned.model import default_model, load

EPSILON = 1 / features.MOST_TRIPS
NEVER = 0.1
"""An edge with less than this fraction of a sibling's probability is taken never to run."""


def predict(module: Module, model: Path | None = None) -> Profiles:
    return {
        name: propagate(module[name], list(_decided(module[name], shares)), EPSILON)
        for name, shares in probabilities(module, model=model).items()
    }


def probabilities(
    module: Module, names: Iterable[str] | None = None, model: Path | None = None
) -> dict[str, list[Sequence[float]]]:
    """The probability of each successor of each block, in the functions `names` or in all.

    `module` must have been read with the `detail` of `PREDICTORS["learned"]`. What is neither a
    `br` nor a `switch` keeps LLVM's estimate, and no other probability is zero.
    """
    committee = load(model or default_model())
    members = committee.held_out_members(module)
    found = {}
    for name, (branches, matrix) in features.extract(module, module if names is None else names):
        found[name] = shares = list(module[name].probabilities)
        if branches:
            degrees = np.array([len(shares[block]) for block in branches])
            scores = features.prior(matrix) + committee.scores(matrix, members)
            rows = iter(guarded(softmax(scores, degrees), matrix).tolist())
            for block in branches:
                shares[block] = [next(rows) for _ in shares[block]]
    return found


def _decided(graph: Graph, probabilities: Probabilities) -> Iterator[Sequence[float]]:
    """Round unlikely edges down to 0, but for loop exits, since a loop must still end.

    In `if (!p) return; work();` the return most often never runs, and then `work` runs exactly as
    often as the test. Predicting that tie orders blocks better than a probability of 0.99 does.
    """
    forest = find_loops(graph)
    for targets, loop, shares in zip(
        graph.successors, forest.innermost, probabilities, strict=True
    ):
        if len(targets) > 1 and (not loop or all(forest.holds(loop, v) for v in targets)):
            least = NEVER * max(shares)
            total = sum(share for share in shares if share >= least)
            shares = [share / total if share >= least else 0 for share in shares]
        yield shares
