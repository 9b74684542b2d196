import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hotorder.core.cfg import reachable
from hotorder.core.profile import Profile
from hotorder.flow import network
from hotorder.flow.rebalance import rebalance
from hotorder.flow.repair import repair
from support import draw, graphs, named


def repaired(drawing, **known):
    graph = draw(drawing)
    return named(repair(graph, {graph.blocks.index(name): n for name, n in known.items()}, {}))


def partial(data, items, counts):
    return {item: data.draw(counts) for item in items if data.draw(st.booleans())}


@pytest.mark.parametrize("drawing", ["a>b>d a>c>d", "a>c>d a>b>d"])
def test_unknown_arms_share_evenly_in_any_order(drawing):
    assert repaired(drawing, a=10, d=10) == {"a": 10, "b": 5, "c": 5, "d": 10}


def test_arms_of_different_length_are_rebalanced():
    counts = repaired("a>b>c>e>z b>d>e a>f>z", a=80, z=80)
    assert counts == {"a": 80, "b": 40, "c": 20, "d": 20, "e": 40, "f": 40, "z": 80}


def test_even_distribution_where_rebalancing_does_not_apply():
    counts = repaired("a>b>d>x a>c>d>y", a=100, x=70, y=30)
    assert (counts["b"], counts["c"]) == (50, 50)


def test_zero_is_not_unknown():
    assert repaired("a>b>d a>c>d", a=10, b=0) == {"a": 10, "b": 0, "c": 10, "d": 10}


def test_thesis_example_4_5_conserves_the_rotated_loop():
    counts = repaired("bb0>bb1>bb2>bb3>bb2 bb3>bb4>bb5 bb0>bb5", bb1=3, bb2=27, bb3=24)
    assert counts["bb2"] == counts["bb3"] in (24, 25, 26, 27)
    assert counts["bb0"] == counts["bb5"] >= counts["bb1"] == counts["bb4"] == 3


def test_a_hot_loop_under_a_zero_entry_is_joined():
    assert repaired("a>b>c>b c>d", a=0, b=500, c=500, d=0) == {"a": 1, "b": 501, "c": 501, "d": 1}


@pytest.mark.parametrize("drawing", ["a", "a>b>b", "a>b>c>b"])
def test_one_block_or_no_exit(drawing):
    assert repaired(drawing, a=7)["a"] == 7


@pytest.mark.parametrize("count", [2**33 + 1, 2**57, 2**64])
def test_huge_counts_do_not_overflow(count):
    assert repaired("a>b>d a>c>d", a=count, b=0)["c"] == pytest.approx(count, rel=1e-12)


def test_rebalancing_leaves_a_cycle_alone():
    graph = draw("a>b>c>b c>d")
    profile = Profile.of_edges(graph, 2, {(0, 1): 2, (1, 2): 9, (2, 1): 7, (2, 3): 2})
    assert rebalance(profile, known={0, 3}) == profile


@given(st.data(), graphs(), st.sampled_from([5, 10**6, 2**63]))
def test_any_input_gives_a_conserved_connected_flow(data, graph, most):
    counts = st.integers(0, most)
    profile = repair(
        graph, partial(data, range(len(graph)), counts), partial(data, graph.edges, counts)
    )
    assert profile.is_conserved()
    hot = reachable([0], lambda u: [v for v in graph.successors[u] if profile.edges[u, v]])
    assert all(block in hot for block, count in enumerate(profile.blocks) if count)


@given(st.data(), graphs(6))
def test_the_flow_is_as_cheap_as_network_simplex_finds(data, graph):
    live = reachable([0], graph.successors.__getitem__)
    known = {0: data.draw(st.integers(1, 20))} | partial(data, live - {0}, st.integers(0, 20))
    (up, down), (unknown, _) = network.KNOWN_BLOCK, network.UNKNOWN
    oracle = nx.MultiDiGraph([("outside", (0, "in"))])
    oracle.add_edges_from(
        [((u, "out"), (v, "in")) for u, v in graph.edges if u in live], weight=unknown
    )
    oracle.add_edges_from(((block, "out"), "outside") for block in graph.exits)
    for block in live:
        ends = (block, "in"), (block, "out")
        oracle.add_edge(*ends, weight=up if block in known else unknown)
        oracle.add_edge(*ends, weight=-down, capacity=known.get(block, 0))
    cheapest = nx.network_simplex(oracle)[0] + down * sum(known.values())

    flow = network.cheapest_flow(graph, known, {})
    cost = unknown * (sum(flow.edges.values()) + sum(flow.blocks[b] for b in live - set(known)))
    cost += sum(
        max(up * (flow.blocks[b] - n), down * (n - flow.blocks[b])) for b, n in known.items()
    )
    assert cost == cheapest
