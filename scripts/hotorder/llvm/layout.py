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
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotorder.core.calls import callees_first
from hotorder.core.cfg import CallSite, Function, Graph, Module
from hotorder.core.loops import find_loops
from hotorder.core.metrics import Integers
from hotorder.core.profile import EXACT_TRIPS, Call, Chain, Kind, Profile, Profiles, Trips, total

ENTRIES, FIRST_EDGE = 0, 1
"""Offsets in a record. The edges follow each other in the order of `Graph.edges`."""
ITERATIONS = 2 * EXACT_TRIPS + 1
"""A loop has a counter for each of so many iterations. Later ones reuse the upper half."""
HEAVIEST = 1000
"""Calls are traced to a callee with at most so many edges, its traced callees' included."""
MOST_COUNTERS = 1 << 22
"""While a module would need more, fewer calls are traced."""


@dataclass
class FunctionCounters:
    """The counters of one function. Offsets are from the record's start."""

    graph: Graph
    size: int
    loops: dict[int, int] = field(default_factory=dict)
    """The offset of each loop's counters, by its header."""
    calls: dict[CallSite, int] = field(default_factory=dict)
    """The offset of the callee's record for each call that is traced."""

    @classmethod
    def plain(cls, graph: Graph) -> FunctionCounters:
        return cls(graph, FIRST_EDGE + len(graph.edges))


class RunCounts(NamedTuple):
    """The counts of one function, with a row for each run."""

    blocks: Integers
    edges: Integers


class Layout:
    """The functions' own records lie in the module's order, and the mailboxes follow them."""

    def __init__(self, records: Mapping[str, FunctionCounters]) -> None:
        self.records, self.starts, self.size = records, dict[str, int](), 0
        for name, record in records.items():
            self.starts[name], self.size = self.size, self.size + record.size
        traced = dict.fromkeys(site.callee for r in records.values() for site in r.calls)
        self.mailboxes = {callee: self.size + number for number, callee in enumerate(traced)}
        self.size += len(traced)

    def iterations(self) -> NDArray[np.bool_]:
        """Which counters count the iterations of loops."""

        @cache
        def mask(name: str) -> NDArray[np.bool_]:
            record = self.records[name]
            own = (
                np.zeros(FIRST_EDGE + len(record.graph.edges)),
                np.ones(ITERATIONS * len(record.loops)),
            )
            return np.concatenate([*own, *(mask(site.callee) for site in record.calls)]) > 0

        return np.concatenate([*map(mask, self.records), np.zeros(len(self.mailboxes), bool)])

    def profiles(self, counters: Integers) -> Profiles:
        """What the counters of one run say, with each function's contexts."""
        contexts: dict[str, dict[Chain, Profile]] = {name: {} for name in self.records}
        pending: list[tuple[str, int, Chain]] = [(n, start, ()) for n, start in self.starts.items()]
        used = np.append(0, np.cumsum(counters != 0))
        while pending:
            name, start, chain = pending.pop()
            record = self.records[name]
            if used[start + record.size] > used[start]:
                contexts[name][chain] = _profile(record, counters[start:])
                for (block, position, callee), offset in record.calls.items():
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
    return Layout({name: FunctionCounters.plain(graph) for name, graph in graphs.items()})


def to_profiles(graphs: Mapping[str, Graph], counters: Sequence[int]) -> Profiles:
    """What the counters of a plain layout say. `graphs` are the module's functions, in order."""
    counts = iter(counters)
    return {name: _edge_profile(graph, counts) for name, graph in graphs.items()}


def to_arrays(graphs: Mapping[str, Graph], counters: Integers) -> dict[str, RunCounts]:
    """The same for several runs at once. `counters` has a row for each."""
    arrays = {}
    for (name, graph), start in zip(graphs.items(), plain(graphs).starts.values(), strict=True):
        edges = counters[:, start + FIRST_EDGE :][:, : len(graph.edges)]
        blocks = np.zeros((len(counters), len(graph)), dtype=np.int64)
        blocks[:, 0] = counters[:, start + ENTRIES]
        np.add.at(blocks.T, [target for _, target in graph.edges], edges.T)
        arrays[name] = RunCounts(blocks, edges)
    return arrays


def detailed(module: Module) -> Layout:
    """With calling contexts and trip counts. The module must have been read with its calls."""
    largest_first = sorted(module, key=lambda name: -len(module[name]))  # cycles are cut at those
    names = callees_first({f: [site.callee for site in module[f].calls] for f in largest_first})
    order, heaviest = [module[name] for name in names], HEAVIEST
    while True:
        records = _records(order, heaviest)
        layout = Layout({name: records[name] for name in module})
        if layout.size <= MOST_COUNTERS or not heaviest:
            return layout
        heaviest //= 2


def _records(functions: list[Function], heaviest: int) -> dict[str, FunctionCounters]:
    """`functions` come callees first, so a callee that has no record yet is recursive.

    Calls to it are not traced, nor are those to a callee with no edges, which always runs alike.
    """
    records: dict[str, FunctionCounters] = {}
    weights: dict[str, int] = {}
    for function in functions:
        record, weight = FunctionCounters.plain(function), len(function.edges)
        for header in _reducible_headers(function):
            record.loops[header], record.size = record.size, record.size + ITERATIONS
        for site in function.calls:
            if 0 < weights.get(site.callee, 0) <= heaviest:
                record.calls[site], record.size = (
                    record.size,
                    record.size + records[site.callee].size,
                )
                weight += weights[site.callee] + 1
        records[function.name], weights[function.name] = record, weight
    return records


def _reducible_headers(graph: Graph) -> Iterator[int]:
    forest = find_loops(graph)
    irreducible = forest.irreducible(graph)
    return (loop.header for loop in forest.loops if loop not in irreducible)


def _edge_profile(graph: Graph, counts: Iterator[int]) -> Profile:
    profile = Profile.of_edges(graph, next(counts), dict(zip(graph.edges, counts, strict=False)))
    return replace(profile, kind=Kind.MEASURED)


def _profile(record: FunctionCounters, counters: Integers) -> Profile:
    graph = record.graph
    profile = _edge_profile(graph, iter(counters[: FIRST_EDGE + len(graph.edges)].tolist()))
    trips = {
        header: _trips(counters[offset : offset + ITERATIONS])
        for header, offset in record.loops.items()
        if profile.blocks[header]
    }
    return replace(profile, trips=trips) if trips else profile


def _trips(reached: Integers) -> Trips:
    """Trip counts from how many entries `reached` each iteration: the others had left before."""
    ended = reached[:-1] - reached[1:]
    ended[EXACT_TRIPS] += reached[-1]  # the numbers wrap round from the last to this one
    return {int(number) + 1: int(ended[number]) for number in np.flatnonzero(ended > 0)}
