"""Where the profiler keeps each count, and what the counters of a run say.

An edge profile lacks two things that decide the counts of optimized code: how a function behaves
for each of its callers, into which it may be inlined, and the trip count of each entry to a loop,
which may be unrolled. A detailed layout has counters for both.

A function counts in a record: its entries, its edges, its loops' iterations, and then a whole
record for each call that is traced. Before such a call, the caller leaves that record's position
in the callee's mailbox. The callee empties the mailbox, and uses its own record if it was empty.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import Function, Graph, Module
from hotorder.core.loops import find_loops
from hotorder.core.profile import EXACT_TRIPS, Call, Chain, Kind, Profile, Profiles, Trips, total

ITERATIONS = 2 * EXACT_TRIPS + 1
"""A loop has a counter for each of so many iterations. Later ones reuse the upper half."""
HEAVIEST = 1000
"""Calls are traced to a callee with at most so many edges, its traced callees' included."""
MOST_COUNTERS = 1 << 22
"""While a module would need more, fewer calls are traced."""


@dataclass
class Record:
    """The counters of one function. Offsets are from the record's start."""

    graph: Graph
    size: int
    loops: dict[int, int] = field(default_factory=dict)
    """The offset of each loop's counters, by its header."""
    calls: dict[tuple[int, int], tuple[str, int]] = field(default_factory=dict)
    """The callee and the offset of each traced call, by its block and position."""


class Layout:
    """The functions' own records lie in the module's order, and the mailboxes follow them."""

    def __init__(self, records: Mapping[str, Record]) -> None:
        self.records, self.starts, self.size = records, dict[str, int](), 0
        for name, record in records.items():
            self.starts[name], self.size = self.size, self.size + record.size
        traced = dict.fromkeys(callee for r in records.values() for callee, _ in r.calls.values())
        self.mailboxes = {callee: self.size + number for number, callee in enumerate(traced)}
        self.size += len(traced)

    def iterations(self) -> NDArray[np.bool_]:
        """Which counters count the iterations of loops."""

        @cache
        def mask(name: str) -> NDArray[np.bool_]:
            record = self.records[name]
            own = [np.zeros(1 + len(record.graph.edges)), np.ones(ITERATIONS * len(record.loops))]
            return np.concatenate([*own, *(mask(f) for f, _ in record.calls.values())]) > 0

        return np.concatenate([*map(mask, self.records), np.zeros(len(self.mailboxes), bool)])

    def profiles(self, counters: NDArray[np.int64]) -> Profiles:
        """What the counters of one run say, with each function's contexts."""
        contexts: dict[str, dict[Chain, Profile]] = {name: {} for name in self.records}
        pending: list[tuple[str, int, Chain]] = [(n, start, ()) for n, start in self.starts.items()]
        used = np.append(0, np.cumsum(counters != 0))
        while pending:
            name, start, chain = pending.pop()
            record = self.records[name]
            if used[start + record.size] > used[start]:
                contexts[name][chain] = _profile(record, counters[start:])
                for (block, position), (callee, offset) in record.calls.items():
                    call = Call(name, record.graph.blocks[block], position)
                    pending.append((callee, start + offset, (*chain, call)))
        return {
            name: replace(
                total([Profile.zero(self.records[name].graph), *parts.values()]),
                kind=Kind.MEASURED,
                contexts=dict(sorted(parts.items())),
                trips={},
            )
            for name, parts in contexts.items()
        }


def plain(graphs: Mapping[str, Graph]) -> Layout:
    """Entries and edges alone."""
    return Layout({name: Record(graph, 1 + len(graph.edges)) for name, graph in graphs.items()})


def to_profiles(graphs: Mapping[str, Graph], counters: Sequence[int]) -> Profiles:
    """What the counters of a plain layout say. `graphs` are the module's functions, in order."""
    counts = iter(counters)
    return {name: _edge_profile(graph, counts) for name, graph in graphs.items()}


def detailed(module: Module) -> Layout:
    """With calling contexts and trip counts. The module must have been read with its calls."""
    order, heaviest = _callees_first(module), HEAVIEST
    while True:
        records = _records(order, heaviest)
        layout = Layout({name: records[name] for name in module})
        if layout.size <= MOST_COUNTERS or not heaviest:
            return layout
        heaviest //= 2


def _records(callees_first: list[Function], heaviest: int) -> dict[str, Record]:
    """A callee that comes later closes a cycle, and one that decides nothing needs no context."""
    records: dict[str, Record] = {}
    weights: dict[str, int] = {}
    for function in callees_first:
        record, weight = Record(function, 1 + len(function.edges)), len(function.edges)
        for header in _reducible_headers(function):
            record.loops[header], record.size = record.size, record.size + ITERATIONS
        for block, calls in enumerate(function.calls):
            for position, callee in calls.items():
                if 0 < weights.get(callee, 0) <= heaviest:
                    record.calls[block, position] = callee, record.size
                    record.size += records[callee].size
                    weight += weights[callee] + 1
        records[function.name], weights[function.name] = record, weight
    return records


def _callees_first(module: Module) -> list[Function]:
    """A postorder of the call graph. It starts at large functions, so cycles are cut there."""
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(sorted(module, key=lambda name: -len(module[name])))
    for name, function in module.items():
        callees = (callee for calls in function.calls for callee in calls.values())
        graph.add_edges_from((name, callee) for callee in callees if callee in module)
    return [module[name] for name in nx.dfs_postorder_nodes(graph)]


def _reducible_headers(graph: Graph) -> Iterator[int]:
    forest = find_loops(graph)
    irreducible = forest.irreducible(graph)
    return (loop.header for loop in forest.loops if loop not in irreducible)


def _edge_profile(graph: Graph, counts: Iterator[int]) -> Profile:
    profile = Profile.of_edges(graph, next(counts), dict(zip(graph.edges, counts, strict=False)))
    return replace(profile, kind=Kind.MEASURED)


def _profile(record: Record, counters: NDArray[np.int64]) -> Profile:
    graph = record.graph
    profile = _edge_profile(graph, iter(counters[: 1 + len(graph.edges)].tolist()))
    trips = {
        header: _trips(counters[offset : offset + ITERATIONS])
        for header, offset in record.loops.items()
        if profile.blocks[header]
    }
    return replace(profile, trips=trips) if trips else profile


def _trips(reached: NDArray[np.int64]) -> Trips:
    """The entries that ended with each iteration are those that did not reach the next."""
    ended = reached[:-1] - reached[1:]
    ended[EXACT_TRIPS] += reached[-1]  # the last counter leads where this one does
    return {int(number) + 1: int(ended[number]) for number in np.flatnonzero(ended > 0)}
