import math

import numpy as np
import pytest
from hypothesis import assume, given

from hotorder.core.loops import find_loops
from hotorder.flow.propagate import propagate
from support import draw, graphs, named


def even(graph):
    return [[1 / len(targets) for _ in targets] for targets in graph.successors]


def test_thesis_example_3_2():
    profile = propagate(draw("bb0>bb1>bb2>bb3>bb1>bb4"), [[1], [0.96875, 0.03125], [1], [1], []])
    assert named(profile) == {"bb0": 1, "bb1": 32, "bb2": 31, "bb3": 31, "bb4": 1}


def test_an_endless_loop_is_capped():
    assert propagate(draw("a>b>b"), [[1], [1]]).blocks == pytest.approx([1, 1 / 0.03])


def test_an_irreducible_loop_is_hot_and_loses_no_flow():
    graph = draw("entry>a>b>a entry>b>exit")
    counts = named(propagate(graph, [[0.5, 0.5], [1], [0.9, 0.1], []]))
    assert counts == pytest.approx({"entry": 1, "a": 10, "b": 10, "exit": 1})


@given(graphs())
def test_every_reachable_block_gets_a_positive_finite_value(graph):
    reached = find_loops(graph).order
    for block, count in enumerate(propagate(graph, even(graph)).blocks):
        assert 0 < count < math.inf if block in reached else count == 0


@given(graphs())
def test_solves_the_markov_chain_of_a_reducible_graph(graph):
    forest = find_loops(graph)
    assume(not any(graph.successors[block] for block in graph.exits))
    assume(
        all(
            loop.header == v or forest.holds(loop, u)
            for u, v in graph.edges
            for loop in forest.around(v)
        )
    )
    step = np.zeros((len(graph), len(graph)))
    for u, v in graph.edges:
        step[v, u] = 1 / len(graph.successors[u])
    expected = np.linalg.solve(np.eye(len(graph)) - step, np.eye(len(graph))[0])
    assert propagate(graph, even(graph), epsilon=1e-12).blocks == pytest.approx(expected)
