import numpy as np
import pytest

from edits import OLD, PRELUDE
from hotorder import api
from hotorder.experiment.studies.graph_network import GraphNetwork
from hotorder.experiment.studies.models import calibration_error
from hotorder.llvm.layout import RunCounts
from hotorder.llvm.read import read_module
from hotorder.predict import PREDICTORS
from hotorder.predict.learned import context
from hotorder.predict.learned.examples import examples, joined, softmax


@pytest.fixture
def module(shop):
    path = shop.build(PRELUDE + OLD)
    return path, read_module(path, PREDICTORS["learned"].detail)


@pytest.fixture
def data(module):
    path, functions = module
    counts = {
        name: RunCounts(np.array([p.blocks]), np.array([[p.edges[e] for e in p.graph.edges]]))
        for name, p in api.profile(path)[0].items()
    }
    return joined(list(examples(functions, counts)))


def cross_entropy(network, data):
    return -(data.weights * data.shares * np.log(softmax(network.scores(data), data.degrees))).sum()


@pytest.mark.parametrize("size", [1, 2, 9])
def test_chunks_join_to_the_whole(data, size):
    for ours, whole in zip(joined(list(data.chunks(size))), data, strict=True):
        assert np.array_equal(ours, whole)


def test_the_gradients_are_those_of_finite_differences(data):
    network = GraphNetwork(data)
    for key, gradient in network.gradients(data):
        length = np.linalg.norm(gradient)
        if length > 1e-3:
            step, losses = 1e-3 * gradient / length, []
            for change in (step, -2 * step):
                network.weights[key] += change
                losses.append(cross_entropy(network, data))
            network.weights[key] += step
            assert (losses[0] - losses[1]) / 2e-3 == pytest.approx(length, rel=0.1), key


def test_training_lowers_the_loss(data):
    network = GraphNetwork(data)
    before = cross_entropy(network, data)
    network.train(data)
    assert cross_entropy(network, data) < 0.9 * before


def test_true_probabilities_are_calibrated_and_their_opposites_are_not(data):
    assert calibration_error(data.shares, data) == 0
    assert calibration_error(1 - data.shares, data) > 0.3


def test_a_context_has_the_depth_of_the_calls(shop):
    text = (
        "int f(int n) { return n; } int main() { for (int i = 0; i < 9; i++) f(7); return f(1); }"
    )
    found = context.contexts(read_module(shop.build(text), PREDICTORS["learned"].detail))
    mean, most, _ = found["f"].reshape(3, -1)
    depth = context.SITE.index("loop_depth")
    assert (mean[depth], most[depth]) == (0.5, 1)
    assert not found["main"].any()
