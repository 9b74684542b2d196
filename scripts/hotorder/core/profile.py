"""Execution counts, measured or estimated."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import NamedTuple, Self

from hotorder.core.cfg import Edge, Graph
from hotorder.core.errors import HotorderError


class Kind(StrEnum):
    """Where counts come from, the most reliable first."""

    MEASURED = auto()
    PROJECTED = auto()
    SAMPLED = auto()
    UNSTATED = auto()
    """Nothing says: the counts were made by hand, or stored in format version 1."""
    PREDICTED = auto()

    @classmethod
    def weakest(cls, kinds: Iterable[Kind]) -> Kind:
        """The kind of counts that are made from counts of these `kinds`."""
        return max(kinds, key=list(cls).index)


class Scope(StrEnum):
    """What counts are of."""

    RUN = auto()
    """A whole run. They compare across functions, and those of one that never ran are 0."""
    CALL = auto()
    """A typical call. They compare within the function, and how often that runs is unknown."""


class Call(NamedTuple):
    """A call instruction, by its function, its block, and its position in the block."""

    function: str
    block: str
    position: int


type Chain = tuple[Call, ...]
"""The last calls that led to a function, outermost first."""
type Trips = Mapping[int, float]
"""For each number of times that a loop's header ran in a row, how many entries did so."""
EXACT_TRIPS = 64
"""Trip counts are exact up to this. Of a larger one the remainder modulo this is kept, which is
all that decides how its trips fall to an unrolled loop and its remainder loop."""


@dataclass(frozen=True)
class Profile:
    """A non-negative count for every block and every edge of one function."""

    graph: Graph
    blocks: Sequence[float]
    edges: Mapping[Edge, float]
    kind: Kind = Kind.UNSTATED
    scope: Scope = Scope.RUN
    if_called: Profile | None = None
    """For a function that never ran, an estimate of how it would run on another input."""
    contexts: Mapping[Chain, Profile] = field(default_factory=dict)
    """The same counts, split by calling context, where the profiler recorded that. The empty
    chain has the calls that it did not trace, such as recursive and indirect ones."""
    trips: Mapping[int, Trips] = field(default_factory=dict)
    """In a context, the trip counts of each loop, by its header."""

    @property
    def ranking(self) -> Sequence[float]:
        """What to order the blocks by."""
        return (self.if_called or self).blocks

    @classmethod
    def of_edges(cls, graph: Graph, entries: float, edges: Mapping[Edge, float]) -> Self:
        """The profile in which each block runs as often as it is entered."""
        blocks = [entries] + [0] * (len(graph) - 1)
        for (_, target), count in edges.items():
            blocks[target] += count
        return cls(graph, blocks, edges)

    @classmethod
    def of_blocks(cls, graph: Graph, blocks: Sequence[float]) -> Self:
        """For a heuristic that only ranks blocks: an edge gets the count of its colder end."""
        return cls(graph, blocks, {(u, v): min(blocks[u], blocks[v]) for u, v in graph.edges})

    @classmethod
    def zero(cls, graph: Graph, if_called: Profile | None = None) -> Self:
        return cls(graph, [0] * len(graph), dict.fromkeys(graph.edges, 0), if_called=if_called)

    def shares(self, block: int) -> list[float]:
        """The fraction of a block's runs that goes to each successor, or 0 if it never ran."""
        taken = [self.edges[block, target] for target in self.graph.successors[block]]
        return [count / (sum(taken) or 1) for count in taken]

    def as_prediction(self) -> Profile:
        return replace(self, kind=Kind.PREDICTED, scope=Scope.CALL)

    def scaled(self, factor: float) -> Profile:
        def times[Key](counts: Mapping[Key, float]) -> dict[Key, float]:
            return {key: count * factor for key, count in counts.items()}

        return replace(
            self,
            blocks=[count * factor for count in self.blocks],
            edges=times(self.edges),
            contexts={chain: part.scaled(factor) for chain, part in self.contexts.items()},
            trips={header: times(trips) for header, trips in self.trips.items()},
        )

    def by_context(self) -> Mapping[Chain, Profile]:
        """`contexts`, or all counts as untraced calls where none was recorded."""
        return self.contexts or ({(): self} if any(self.blocks) else {})

    def reordered(self, graph: Graph) -> Profile:
        """The same counts on `graph`, which has the same blocks and edges in another order."""
        if graph is self.graph:
            return self
        index = {block: i for i, block in enumerate(self.graph.blocks)}
        old = [index[block] for block in graph.blocks]
        return replace(
            self,
            graph=graph,
            blocks=[self.blocks[i] for i in old],
            edges={(u, v): self.edges[old[u], old[v]] for u, v in graph.edges},
            if_called=self.if_called and self.if_called.reordered(graph),
            contexts={chain: part.reordered(graph) for chain, part in self.contexts.items()},
            trips={new: self.trips[was] for new, was in enumerate(old) if was in self.trips},
        )

    def is_conserved(self, tolerance: float = 0) -> bool:
        """Whether as much flow enters and leaves each block as it counts (Definition 2.3)."""
        graph, slack = self.graph, tolerance * max(self.blocks)
        for block, count in enumerate(self.blocks):
            entering = sum(self.edges[u, block] for u in graph.predecessors[block])
            leaving = sum(self.edges[block, v] for v in graph.successors[block])
            if block and abs(entering - count) > slack:
                return False
            if leaving > count + slack or (leaving < count - slack and block not in graph.exits):
                return False
        return min(self.edges.values(), default=0) >= 0


type Profiles = dict[str, Profile]
"""The profile of a module, by symbol name."""


def align(profiles: Profiles, graphs: Mapping[str, Graph], complaint: str) -> Profiles:
    """`profiles` in the block order of `graphs`; refused unless they describe the same build."""
    aligned = {}
    for name in [*graphs, *(name for name in profiles if name not in graphs)]:
        if name not in profiles or name not in graphs:
            raise HotorderError(f"{complaint}: only one of them has the function {name!r}")
        profile, graph = profiles[name], graphs[name]
        if profile.graph.fingerprint != graph.fingerprint:
            raise HotorderError(f"{complaint}: the blocks or edges of {name!r} differ")
        aligned[name] = profile.reordered(graph)
    return aligned


def is_per_call(profiles: Profiles) -> bool:
    """Whether nothing is known of how often any function runs, as in a prediction."""
    return all(profile.scope is Scope.CALL for profile in profiles.values())


def total(parts: Sequence[Profile]) -> Profile:
    """The sum of profiles of one graph. Counts of a run outrank an estimate for one call."""
    parts = [part for part in parts if part.scope is Scope.RUN] or parts
    graph = parts[0].graph
    blocks = [sum(counts) for counts in zip(*(part.blocks for part in parts), strict=True)]
    edges = {edge: sum(part.edges[edge] for part in parts) for edge in graph.edges}
    if_called = None if any(blocks) else next(filter(None, (p.if_called for p in parts)), None)
    kind = Kind.weakest(part.kind for part in parts)
    contexts: dict[Chain, list[Profile]] = defaultdict(list)
    trips: dict[int, Counter[int]] = defaultdict(Counter)
    traced = any(part.contexts for part in parts)
    for part in parts:
        for chain, counts in part.by_context().items() if traced else ():
            contexts[chain].append(counts)
        for header, entries in part.trips.items():
            trips[header].update(entries)
    sums = {chain: total(counts) for chain, counts in contexts.items()}
    return Profile(graph, blocks, edges, kind, parts[0].scope, if_called, sums, dict(trips))


def without_contexts(profiles: Profiles) -> Profiles:
    return {name: replace(p, contexts={}) if p.contexts else p for name, p in profiles.items()}
