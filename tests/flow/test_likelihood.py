import numpy as np
import pytest
from hypothesis import given, settings

from hotorder.core.cfg import reachable
from hotorder.flow.likelihood import Balance, Measurement, most_likely
from support import draw, graphs, named


def even(graph):
    return [[1 / len(targets) for _ in targets] for targets in graph.successors]


def measured(graph, samples, number=0):
    return [Measurement({(number, graph.blocks.index(b)): 1}, n, 0.1) for b, n in samples.items()]


def test_an_outlier_is_outvoted_and_an_unsampled_block_is_rare_but_runs():
    graph = draw("top>left>join>stall>end top>right>join top>silent>join")
    seen = {
        "top": 1000,
        "left": 700,
        "right": 300,
        "silent": 0,
        "join": 1000,
        "stall": 50_000,
        "end": 1000,
    }
    (profile,) = most_likely([graph], [even(graph)], measured(graph, seen))
    counts = named(profile)
    assert counts["stall"] == pytest.approx(1000, rel=0.1)
    assert counts["left"] == pytest.approx(700, rel=0.1)
    assert 0 < counts["silent"] < 2


def test_the_prior_decides_a_branch_that_nothing_measures():
    graph = draw("top>left>end top>right>end")
    prior = [[0.9, 0.1], [1], [], [1]]
    (profile,) = most_likely([graph], [prior], measured(graph, {"top": 100}))
    assert named(profile)["left"] == pytest.approx(90, rel=0.01)


def test_calls_tell_the_trip_count_of_a_loop_that_has_all_the_samples():
    caller, callee = draw("call"), draw("entry>loop>loop>end")
    seen = [*measured(caller, {"call": 100}), *measured(callee, {"loop": 5000}, 1)]
    calls = Balance({(0, 0): 1}, {(1, 0): 1}, 0.1, 0.1)
    _, profile = most_likely([caller, callee], [even(caller), even(callee)], seen, [calls])
    assert profile.blocks == pytest.approx([100, 5000, 100], rel=0.05)


@settings(max_examples=40)
@given(graphs())
def test_any_samples_give_a_conserved_flow_through_all_that_can_be_reached(graph):
    reached = reachable([0], graph.successors.__getitem__)
    samples = {graph.blocks[block]: 7 * block % 5 * 40 for block in reached}
    (profile,) = most_likely([graph], [even(graph)], measured(graph, samples))
    assert {block for block, count in enumerate(profile.blocks) if count} == reached
    inflow = (
        np.bincount([v for _, v in graph.edges], [*profile.edges.values()], len(graph))
        if graph.edges
        else [0] * len(graph)
    )
    assert list(inflow[1:]) == pytest.approx(profile.blocks[1:], rel=1e-6)
