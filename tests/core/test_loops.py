import networkx as nx
from hypothesis import given

from hotorder.core.loops import find_loops
from support import draw, graphs


def test_nested_loops():
    graph = draw("entry>outer>inner>body>inner>latch>outer>exit")
    inner, outer = find_loops(graph).loops
    assert {graph.blocks[b] for b in inner.blocks} == {"inner", "body"}
    assert {graph.blocks[b] for b in outer.blocks} == {"outer", "inner", "body", "latch"}
    assert (inner.parent, inner.depth, outer.parent) == (outer, 2, None)


@given(graphs())
def test_each_level_is_the_strong_components_of_the_one_above(graph):
    forest = find_loops(graph)
    network = nx.DiGraph(graph.edges)
    for parent in [None, *forest.loops]:
        inside = network.subgraph(set(parent.blocks) - {parent.header} if parent else forest.order)
        cycles = [c for c in nx.strongly_connected_components(inside) if inside.subgraph(c).edges]
        found = [sorted(loop.blocks) for loop in forest.loops if loop.parent is parent]
        assert sorted(found) == sorted(map(sorted, cycles))
