from hypothesis import assume, given
from hypothesis import strategies as st

from hotorder.flow import fit as module
from hotorder.flow.constraints import SoftConstraint
from hotorder.flow.fit import fit
from hotorder.flow.repair import repair
from support import draw, graphs, named

DIAMOND = draw("top>left>end top>right>end")


@st.composite
def constrained(pick):
    graph = pick(graphs())
    items = st.sampled_from([*range(len(graph)), *graph.edges])
    terms = st.dictionaries(items, st.sampled_from([1, 2, 0.5, -1]), min_size=1, max_size=3)
    totals = st.one_of(st.integers(0, 2**45), st.floats(0, 100))
    constraint = st.builds(
        SoftConstraint, terms, totals, st.sampled_from([8, 1, 0.01]), st.floats(-1, 1)
    )
    return graph, pick(st.lists(constraint, max_size=8))


@given(constrained())
def test_any_constraints_give_a_conserved_flow_in_whole_numbers(case):
    profile = fit(*case)
    assert profile.is_conserved()
    assert all(isinstance(count, int) for count in profile.blocks)


@given(graphs(), st.lists(st.integers(0, 10**12), min_size=9, max_size=9))
def test_true_constraints_are_met_exactly(graph, counts):
    truth = repair(graph, dict(zip(range(len(graph)), counts, strict=False)), {})
    assume(not any(graph.successors[block] for block in graph.exits))
    known = {0: truth.blocks[0], **truth.edges}
    constraints = [SoftConstraint({item: 1}, count, 1) for item, count in known.items()]
    assert fit(graph, constraints).blocks == truth.blocks


def test_a_false_constraint_does_not_drown_a_weak_true_one():
    left = DIAMOND.blocks.index("left")
    constraints = [
        SoftConstraint({0: 1}, 10, 8),
        SoftConstraint({left: 1}, 9999, 1),
        SoftConstraint({left: 1, 0: -0.3}, 0, 0.001),
    ]
    assert named(fit(DIAMOND, constraints)) == {"top": 10, "left": 3, "right": 7, "end": 10}


def test_a_constraint_with_a_skew_gives_way_on_one_side_only():
    assert (
        fit(
            DIAMOND, [SoftConstraint({0: 1}, 10, 2, skew=0.9), SoftConstraint({0: 1}, 9, 1)]
        ).blocks[0]
        == 9
    )
    assert (
        fit(
            DIAMOND, [SoftConstraint({0: 1}, 10, 2, skew=0.9), SoftConstraint({0: 1}, 11, 3)]
        ).blocks[0]
        == 10
    )


def test_a_large_graph_is_repaired_from_the_strongest_constraints(monkeypatch):
    monkeypatch.setattr(module, "MOST_BLOCKS", 3)
    left = DIAMOND.blocks.index("left")
    constraints = [
        SoftConstraint({0: 2}, 20, 8),
        SoftConstraint({left: 1}, 99, 1),
        SoftConstraint({left: 1}, 4, 2),
    ]
    assert named(fit(DIAMOND, constraints)) == {"top": 10, "left": 4, "right": 6, "end": 10}


def test_falling_back_on_repair_is_said(monkeypatch, caplog):
    monkeypatch.setattr("hotorder.flow.fit.MOST_BLOCKS", 1)
    assert fit(draw("a>b"), [SoftConstraint({0: 1}, 3, 1)]).blocks == [3, 3]
    assert "'f' has over 1 blocks" in caplog.text


def test_a_loop_that_is_not_entered_does_not_run():
    graph = draw("top>loop>loop>end top>end")
    constraints = [
        SoftConstraint({0: 1}, 1, 1e6),
        SoftConstraint({(0, 1): 1}, 0, 1e6),
        SoftConstraint({1: 1}, 500, 1),
    ]
    assert fit(graph, constraints).blocks == [1, 0, 1]
