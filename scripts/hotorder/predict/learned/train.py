"""Boosting trees on the probabilities of branches first, and then on the order of blocks."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np
import xgboost

from hotorder.core.metrics import Floats
from hotorder.predict.learned import features, model
from hotorder.predict.learned.examples import Examples, joined, softmax
from hotorder.predict.learned.loss import Loss

FOLDS = 4
WARM_ROUNDS = 40
"""The first rounds minimize the cross-entropy alone: the loss on order is not convex."""
ROUNDS = 130
BINS = 32
SETTINGS = {
    "eta": 0.2,
    "max_depth": 6,
    "lambda": 20,
    "min_child_weight": 4,
    "gamma": 0.1,
    "colsample_bytree": 0.4,
    "max_bin": BINS,
    "base_score": 0,
    "nthread": 1,
}


def committee(families: Mapping[str, Examples], checksums: Mapping[str, set[int]]) -> bytes:
    """The content of a model file, with a member for each fold."""
    members = [seen for seen, _ in folds(families)]
    booster = None
    for seed, seen in enumerate(members):
        booster = boost(pooled(families, seen), booster, seed)
    assert booster
    booster.set_attr(**{model.ATTRIBUTE: model.describe(members, checksums)})
    return bytes(booster.save_raw("ubj"))


def folds(families: Mapping[str, Examples]) -> Iterator[tuple[list[str], list[str]]]:
    """The families to train on and those held out. A lone family has to be trained on."""
    by_size = sorted(families, key=lambda name: (-families[name].stakes.sum(), name))
    for fold in range(min(FOLDS, len(families))):
        # Families go to folds 0, 1, 2, 3, 3, 2, 1, 0 by falling size, which balances the folds.
        held = by_size[fold :: 2 * FOLDS] + by_size[2 * FOLDS - 1 - fold :: 2 * FOLDS]
        yield sorted(families.keys() - held) or held, held


def pooled(families: Mapping[str, Examples], names: list[str]) -> Examples:
    """The examples of some families, in which the mean function weighs about one."""
    examples = joined([families[name] for name in names])
    return examples.weighted(len(examples.sizes) / examples.stakes.sum())


def boost(
    examples: Examples,
    earlier: xgboost.Booster | None = None,
    seed: int = 0,
    warm: int = WARM_ROUNDS,
) -> xgboost.Booster:
    """Append the trees of one member, which owe nothing to the `earlier` ones."""
    data = xgboost.QuantileDMatrix(
        examples.matrix, feature_names=features.NAMES, max_bin=BINS, nthread=1
    )
    loss, rounds, start = Loss(examples), count(), None

    def objective(margins: Any, _: object) -> tuple[Floats, Floats]:
        nonlocal start
        start = margins.copy() if start is None else start
        scores = features.prior(examples.matrix) + (margins - start)
        shares = softmax(scores, examples.degrees)
        # Both losses use the second derivative of the cross-entropy. It is doubled because the
        # scores of all successors of a branch move in the same round.
        curvature = 2 * examples.weights * np.maximum(shares * (1 - shares), 0.05)
        if next(rounds) < warm:
            return examples.weights * (shares - examples.shares), curvature
        return loss(scores)[1], curvature

    return xgboost.train(SETTINGS | {"seed": seed}, data, ROUNDS, obj=objective, xgb_model=earlier)
