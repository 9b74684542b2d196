import networkx as nx
import pytest
from hypothesis import given

from hotorder import api
from hotorder.core.cfg import Function
from hotorder.core.dominators import DominatorTree
from hotorder.llvm.read import read_module
from hotorder.predict import PREDICTORS
from hotorder.predict.analysis.code import Code
from hotorder.predict.analysis.values import Values
from hotorder.predict.learned.effects import Effects
from support import graphs, named

DETAIL = PREDICTORS["learned"].detail


def reaches(graph, start, ends, without):
    network = nx.DiGraph([edge for edge in graph.edges if without not in edge])
    network.add_node(start)
    return start != without and not {start, *nx.descendants(network, start)}.isdisjoint(ends)


@given(graphs())
def test_a_dominator_is_a_block_without_which_there_is_no_path(graph):
    tree, code = DominatorTree(graph), Code(Function(graph.name, graph.blocks, graph.successors))
    blocks = range(len(graph))
    ends = [block for block in blocks if not graph.successors[block]]
    for a in blocks:
        for b in set(blocks) - {a}:
            entered, ending = reaches(graph, 0, [b], None), reaches(graph, b, ends, None)
            assert tree.dominates(a, b) == (entered and not reaches(graph, 0, [b], a))
            assert code.postdominates(a, b) == (ending and not reaches(graph, b, ends, a))


def analysed(shop, source):
    codes = {name: Code(f) for name, f in read_module(shop.build(source), DETAIL).items()}
    return codes, Values(codes.values())


def test_constants_flow_through_arguments_results_and_the_library(shop):
    codes, values = analysed(
        shop,
        """#include <stdlib.h>
        void work(void);
        int twice(int n) { return 2 * n; }
        void passed(int n) { if (n > 4) work(); }
        void returned(void) { if (twice(3) != 6) work(); }
        void allocated(void) { if (!malloc(8)) work(); }
        void chosen(int n) { switch (n) { case 1: case 2: work(); break; case 7: exit(1); } }
        void caller(int n) { passed(1); passed(5); passed(9); passed(n); chosen(7); }""",
    )

    def chances(name):
        code = codes[name]
        return [values.chances(code, each) for each in code.conditions(code.branches[0])]

    assert chances("passed") == [(0.5, 0.25), (0.25, 0.5)]
    assert chances("returned") == [(0, 1), (1, 0)]
    assert chances("allocated")[0] == pytest.approx((0.99, 0.01))
    assert chances("chosen") == [(0, 1), (0, 1), (0, 1), (1, 0)]


def test_a_function_that_only_calls_exit_never_returns(shop):
    codes, values = analysed(
        shop,
        """#include <stdlib.h>
        void die(void) { exit(1); }
        void fail(int n) { if (n) die(); else abort(); }
        void check(int n) { if (n) fail(n); }""",
    )
    roles = Effects(codes.values(), values).roles
    assert [name for name in codes if "dead_ends" in roles.get(f"@{name}", ())] == ["die", "fail"]


@pytest.mark.parametrize("level", ["O0", "O1"])
def test_known_trip_counts_order_loops_as_a_run_does(shop, level):
    module = shop.build(
        """volatile int sink;
        __attribute__((noinline)) static void loops(int n) {
          for (int i = 0; i < 40; i++) sink = i;
          for (int i = 900; i > 0; i -= 3) sink = i;
          for (int i = 0; i <= n; i += 20) sink = i;
          for (int i = 1; i < 1 << 25; i *= 2) sink = i;
        }
        int main(void) { loops(140); }""",
        level,
    )
    (name, truth), *_ = sorted(api.profile(module)[0].items())
    estimate = named(api.predict(module)[name])
    for block, count in named(truth).items():
        assert estimate[block] == pytest.approx(count, rel=0.01)
    assert api.score({name: truth}, {name: api.predict(module)[name]})["distinct"] == 100
