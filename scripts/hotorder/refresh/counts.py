"""From the counters of a function's record to the count of each of its blocks and edges.

A *record* is a function's entry in a profile. LLVM places as few counters as it can, and an edit
moves them, so counters cannot be compared between two versions of a function. Block and edge counts
can, and the rest of `refresh` works on those.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hotorder.core.calls import call_counts
from hotorder.core.cfg import Edge, Graph
from hotorder.core.profile import Profile
from hotorder.flow.constraints import SoftConstraint, branch_ratio
from hotorder.formats.profdata import Record, ValueCounts
from hotorder.llvm.instrumented import Instrumented, ValueSite
from hotorder.llvm.site_kinds import CALL_TARGETS, SELECT
from hotorder.llvm.views import View

UNWINDING_WEIGHT, EVEN_WEIGHT = 0.01, 0.001
"""Of the guesses that no call throws and that all edges are alike. A measured count weighs 1."""


class ProfiledFunction(NamedTuple):
    """A function of either build, with its record and the block and edge counts that go with it."""

    function: Instrumented
    record: Record
    profile: Profile
    guessed_blocks: frozenset[int] = frozenset()
    """The blocks whose counts no old count confirms. A function of the old build has none."""
    guessed_counters: frozenset[int] = frozenset()
    """The same for the record's counters, by their numbers."""

    @classmethod
    def of(cls, function: Instrumented, record: Record) -> ProfiledFunction:
        return cls(function, record, to_profile(function, record))

    def value_counts(self, site: ValueSite) -> Mapping[str, float]:
        """How often a site saw each value, such as each target of an indirect call.

        A `select` has one counter, for a true condition. That is given as the value "0", since a
        branch on the same condition would go to its successor 0.
        """
        if site.kind == SELECT:
            return {"0": self.record.counters[site.number]}
        sites = self.record.values.get(site.kind, [])  # none if value profiling was turned off
        return sites[site.number] if site.number < len(sites) else {}

    def calls(self, new_names: Mapping[str, str], guessed: bool = False) -> Counter[str]:
        """How often it calls each function, directly or through a pointer, by their `new_names`.

        With `guessed` only the calls in guessed blocks count, and otherwise only all the others.
        """
        direct = (s for s in self.function.calls if (s.block in self.guessed_blocks) == guessed)
        made = [*call_counts(direct, self.profile).items()]
        for site in self.function.sites:
            if site.kind == CALL_TARGETS and (site.block in self.guessed_blocks) == guessed:
                made += self.value_counts(site).items()
        calls = Counter[str]()
        for callee, count in made:
            calls[new_names.get(callee, callee)] += int(count)
        return calls


def to_profile(function: Instrumented, record: Record) -> Profile:
    """The count of each block and edge."""
    if not any(record.counters):
        return Profile.zero(function)
    if not function.view.has_probes:
        entries, *taken = record.counters
        return Profile.of_edges(function, entries, dict(zip(function.edges, taken, strict=True)))
    if function.view is View.FRONTEND:
        return _fitted(function, record)
    return _solved(function, record)


def edge_record(profile: Profile, values: Mapping[int, Sequence[ValueCounts]] = {}) -> Record:
    """The record of a function in a view without probes."""
    counts = [profile.blocks[0], *(profile.edges[edge] for edge in profile.graph.edges)]
    return Record([round(count) for count in counts], values)


def no_evidence(function: Instrumented) -> Iterator[SoftConstraint]:
    """What settles the branches that counts of lines leave open."""
    yield from _no_unwinding(function)
    for block, targets in enumerate(function.successors):
        if len(targets) > 1:
            yield from branch_ratio(function, block, [1] * len(targets), EVEN_WEIGHT)


def _no_unwinding(function: Instrumented) -> Iterator[SoftConstraint]:
    for block, body in enumerate(function.listing.bodies):
        if body[0][0] == "landingpad":
            yield SoftConstraint({block: 1}, 0, UNWINDING_WEIGHT)


def _fitted(function: Instrumented, record: Record) -> Profile:
    """The front end counts statements, which leaves open the way of an exception or a cleanup."""
    from hotorder.flow.fit import fit

    if len(function) == 1:
        return Profile(function, record.counters[:1], {})
    known = [SoftConstraint({b: 1}, record.counters[n], 1) for n, b in function.counters.items()]
    return fit(function, [*known, *_no_unwinding(function)])


def _solved(function: Instrumented, record: Record) -> Profile:
    """Solve for the blocks and edges that have no counter, as `-fprofile-use` does.

    A block's count is the sum over its incoming edges, and also over its outgoing ones. The edges
    without a counter form a spanning tree, so one of these equations always has a single unknown.
    If the run ended inside the function, as by `exit()`, that can come out negative; it is then 0.
    So is anything that no equation reaches, such as an unreachable block.
    """
    blocks = {block: record.counters[number] for number, block in function.counters.items()}
    edges: dict[Edge, int] = {}
    pending = list(range(len(function)))
    while pending:
        block = pending.pop()
        for side in edges_in_and_out(function, block):
            unknown = [edge for edge in side if edge not in edges]
            known = sum(edges.get(edge, 0) for edge in side)
            if block not in blocks and not unknown:
                blocks[block] = known
                pending.append(block)
            elif block in blocks and len(unknown) == 1:
                edges[unknown[0]] = max(blocks[block] - known, 0)
                pending += unknown[0]
    counts = [blocks.get(block, 0) for block in range(len(function))]
    return Profile(function, counts, {edge: edges.get(edge, 0) for edge in function.edges})


def edges_in_and_out(graph: Graph, block: int) -> Iterator[list[Edge]]:
    """A block's incoming edges if it has any, and then its outgoing edges if it has any."""
    incoming = [(u, block) for u in graph.predecessors[block]]
    return filter(None, (incoming, [(block, v) for v in graph.successors[block]]))


def zero_record(function: Instrumented, first: int = 0) -> Record:
    """The record of a function that never ran.

    Its `first` counter may be a pseudo count, by which LLVM marks a whole function hot or warm.
    """
    sites = Counter(site.kind for site in function.sites if site.kind != SELECT)
    return Record([first] + [0] * (function.size - 1), {k: [{}] * n for k, n in sites.items()})
