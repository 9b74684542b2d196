"""Block counts from counters, and the alignment of blocks, on generated CFGs."""

from dataclasses import replace

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from hotorder.core.profile import Profile
from hotorder.formats.profdata import Record
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.listing import Listing
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View
from hotorder.match.alignment import align
from hotorder.refresh.counts import to_profile


def instrumented(successors, words=()):
    names = tuple(map(str, range(len(successors))))
    listing = Listing([], 0, [], [], [[(f"op {word}", "", None)] for word in words])
    return Instrumented("f", names, successors, FunctionKey("f", 0), View.IR, listing)


@given(st.lists(st.lists(st.integers(1, 6), max_size=12), min_size=1, max_size=5), st.randoms())
def test_counters_off_any_spanning_tree_give_back_the_counts_of_the_runs(walks, random):
    """Every edge is a block here, so that any of them can hold a counter."""
    taken = nx.MultiDiGraph()
    for walk in walks:
        nx.add_path(taken, [0, *walk, 7])
    pairs = list(dict.fromkeys(taken.edges()))
    leaving = [tuple(8 + i for i, (u, _) in enumerate(pairs) if u == block) for block in range(8)]
    function = instrumented((*leaving, *((v,) for _, v in pairs)))
    times = {8 + i: taken.number_of_edges(*pair) for i, pair in enumerate(pairs)}
    truth = Profile.of_edges(function, len(walks), {e: times[max(e)] for e in function.edges})

    tree = nx.utils.UnionFind()
    tree.union(0, 7)
    blocks = []
    for block in random.sample(list(times), len(times)):
        u, v = pairs[block - 8]
        blocks += [block] if tree[u] == tree[v] else []
        tree.union(u, v)
    function = replace(function, counters=dict(enumerate(blocks)))
    found = to_profile(function, Record([times[block] for block in blocks], {}))
    assert (found.blocks, found.edges) == (truth.blocks, truth.edges)


def chain(words):
    successors = (*((block,) for block in range(1, len(words))), ())
    return instrumented(successors, words)


@given(st.lists(st.integers(), min_size=3, max_size=30, unique=True), st.integers(0, 30))
def test_blocks_are_found_across_an_insertion_and_a_move(numbers, cut):
    old = list(map(str, numbers))
    new = [*old[cut:], "inserted", *old[:cut]]
    alignment = align(chain(old), chain(new))
    found = {new[block]: old[match.old_block] for block, match in alignment.items()}
    assert found == {word: word for word in old}
