import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from hotorder import api
from hotorder.core import calls
from hotorder.core.cfg import Detail
from hotorder.llvm.read import read_module

NAMES = st.sampled_from("abcdefg")


@given(st.dictionaries(NAMES, st.lists(NAMES)))
def test_a_callee_comes_after_its_caller_unless_it_can_call_that_back(callees):
    edges = [(f, g) for f in callees for g in callees[f] if g in callees]
    graph = nx.DiGraph(edges)
    postorder, components = calls.callees_first(callees), calls.components_callers_first(callees)
    rank = {name: number for number, names in enumerate(components) for name in names}
    assert sorted(postorder) == sorted(rank) == sorted(callees)
    for caller, callee in edges:
        if nx.has_path(graph, callee, caller):
            assert rank[caller] == rank[callee]
        else:
            assert rank[caller] < rank[callee]
            assert postorder.index(callee) < postorder.index(caller)


def test_the_calls_to_a_function_add_up_to_its_entries_in_a_real_run(shop):
    path = shop.build(
        """int leaf(int n) { return n & 1; }
        int fib(int n) { return n < 2 ? leaf(n) : fib(n - 1) + fib(n - 2); }
        int main(void) { for (int i = 0; i < 9; i++) if (leaf(i)) fib(i); }"""
    )
    module, (profiles, _) = read_module(path, Detail.CALLS), api.profile(path)
    made = {name: calls.call_counts(f.calls, profiles[name]) for name, f in module.items()}
    callers = calls.callers({name: function.calls for name, function in module.items()})
    for callee in ("leaf", "fib"):
        assert sum(made[f][callee] for f in dict(callers[callee])) == profiles[callee].blocks[0]
