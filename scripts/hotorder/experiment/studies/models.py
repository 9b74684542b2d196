"""Kinds of model for the learned predictor, side by side as in the dissertation on GraalSP."""

import pickle
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from hotorder.core.errors import HotorderError
from hotorder.core.metrics import Floats
from hotorder.experiment.clock import timed
from hotorder.experiment.studies.graph_network import GraphNetwork
from hotorder.predict.learned import features, train
from hotorder.predict.learned.examples import Examples, joined, softmax
from hotorder.predict.learned.loss import Flow

BINS = 10

type Scorer = Callable[[Examples], Floats]
"""Gives the score of each row."""
type Fitted = tuple[Scorer, int]
"""With the model's size in bytes."""


def compare(examples: dict[str, Examples]) -> pd.DataFrame:
    """A row for each kind of model, cross-validated over the families of programs."""
    if len(examples) < 2:
        raise HotorderError("comparing models takes programs of at least two families")
    return pd.DataFrame({"model": name, **_validate(fit, examples)} for name, fit in MODELS.items())


def _validate(fit: Callable[[Examples], Fitted], families: dict[str, Examples]) -> dict[str, Any]:
    tests, scores, costs = [], [], []
    for seen, held in train.folds(families):
        (predict, size), training = timed(partial(fit, train.pooled(families, seen)))
        tests.append(joined([families[name] for name in held]))
        found, predicting = timed(partial(predict, tests[-1]))
        scores.append(found)
        costs.append((size / 1000, training, predicting))
    test = joined(tests)
    shares = softmax(np.concatenate(scores), test.degrees)
    right = (np.sign(Flow(test, shares).gaps(test.pairs).round(6)) * test.stakes).sum()
    return {
        "rmse": root_mean_squared_error(test.shares, shares, sample_weight=test.weights),
        "r2": r2_score(test.shares, shares, sample_weight=test.weights),
        "calibration": calibration_error(shares, test),
        "pairs": 50 + 50 * right / test.stakes.sum(),
        **dict(zip(("kilobytes", "train_s", "predict_s"), np.mean(costs, axis=0), strict=True)),
    }


def calibration_error(shares: Floats, test: Examples) -> float:
    """The mean gap between predicted and true probability, over bins of the predicted one."""
    bins = np.minimum(shares * BINS, BINS - 1).astype(int)
    gaps = np.bincount(bins, test.weights * (shares - test.shares))
    return float(np.abs(gaps).sum() / test.weights.sum())


def _heuristic(name: str, _: Examples) -> Fitted:
    return lambda test: features.column(test.matrix, name), 0


def _tree(examples: Examples) -> Fitted:
    tree = DecisionTreeRegressor(
        max_leaf_nodes=256, min_weight_fraction_leaf=1e-3, max_features=0.3, random_state=0
    )
    return _regress(tree, "sample_weight", examples), len(pickle.dumps(tree))


def _network(examples: Examples) -> Fitted:
    network = MLPRegressor(
        hidden_layer_sizes=(64, 32), alpha=0.1, batch_size=256, max_iter=5, random_state=0
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # it is stopped early on purpose
        warnings.filterwarnings("ignore", "Got `batch_size`")
        scaled = make_pipeline(StandardScaler(), network)
        scorer = _regress(scaled, "mlpregressor__sample_weight", examples)
    return scorer, sum(layer.nbytes for layer in (*network.coefs_, *network.intercepts_))


def _graph_network(examples: Examples) -> Fitted:
    network = GraphNetwork(examples)
    network.train(examples)
    return network.scores, sum(weights.nbytes for weights in network.weights.values())


def _regress(model: Any, keyword: str, examples: Examples) -> Scorer:
    ran = examples.weights > 0
    weights = examples.weights[ran] / examples.weights[ran].mean()
    model.fit(examples.matrix[ran], examples.shares[ran], **{keyword: weights})
    return lambda test: np.log(model.predict(test.matrix).clip(0.005, 1), dtype=float)


def _boosted(warm: int, examples: Examples) -> Fitted:
    booster = train.boost(examples, warm=warm)
    size = len(booster.save_raw("ubj"))
    return lambda test: features.prior(test.matrix) + booster.inplace_predict(test.matrix), size


MODELS: dict[str, Callable[[Examples], Fitted]] = {
    "llvm": partial(_heuristic, "llvm"),
    "wu-larus": partial(_heuristic, "wu_larus"),
    "single tree": _tree,
    "neural network": _network,
    "graph network": _graph_network,
    "XGBoost, cross-entropy": partial(_boosted, train.ROUNDS),
    "XGBoost, block order (learned)": partial(_boosted, train.WARM_ROUNDS),
}
