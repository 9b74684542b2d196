"""The runs of each source function in the profiled build, as finely as they can be told apart.

When the other build (the target) inlines `g` at one call, that copy should get the counts of just
the runs of `g` that came through this call. The profiled build (the reference) tells runs apart in
two ways:

- by *calling context*: the profiler keeps separate counts for each chain of calls that it traced,
  and one more set for all untraced calls, such as recursive and indirect ones;
- by *inline context*: where the reference itself inlined `g`, that copy has blocks of its own.

A `RunGroup` is one pair of those. This module answers which groups a source function has, and which
groups the calls in a group lead to. inlining.py uses that to divide the runs among the target.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from hotorder.core.cfg import Source
from hotorder.core.profile import Chain, Profile, Profiles, total
from hotorder.project.provenance.copies import CopyIndex, LocatedCall
from hotorder.project.provenance.counts import ReferenceCounts
from hotorder.project.provenance.locations import InlineContext, LocationId


@dataclass(eq=False)
class CallingContext:
    """The counts of one compiled function of the reference for one chain of calls."""

    copies: CopyIndex
    profile: Profile
    callees: dict[tuple[str, int], CallingContext] = field(default_factory=dict)
    """Where each traced call leads, by the name of its block and its position in the block."""


class RunGroup(NamedTuple):
    """The runs of one inline context within one calling context. The profile cannot split them."""

    calling: CallingContext
    inline: InlineContext


type Runs = dict[RunGroup, float]
"""Some of the runs of one source function, given as a fraction of each group."""
type SourceCall = tuple[LocationId, Source | None]
"""The location of a call and its callee, which is None if the call is indirect."""


def combined(parts: Iterable[Runs], factor: float = 1) -> Runs:
    """The sum of `parts`, times `factor`."""
    runs: Runs = defaultdict(float)
    for part in parts:
        for group, fraction in part.items():
            runs[group] += factor * fraction
    return runs


class ReferenceRuns:
    """All run groups of the reference, linked by the calls between them."""

    def __init__(self, reference: Mapping[str, CopyIndex], profiles: Profiles) -> None:
        by_chain: dict[tuple[str, Chain], CallingContext] = {
            (name, chain): CallingContext(copies, profile)
            for name, copies in reference.items()
            for chain, profile in profiles[name].by_context().items()
        }
        self._calling: dict[CopyIndex, list[CallingContext]] = defaultdict(list)
        self._untraced: dict[str, CallingContext] = {}
        for (name, chain), calling in by_chain.items():
            self._calling[calling.copies].append(calling)
            if not chain:
                self._untraced[name] = calling
            elif caller := by_chain.get((chain[-1].function, chain[:-1])):
                caller.callees[chain[-1].block, chain[-1].position] = calling
        self._bodies: dict[Source, list[tuple[CopyIndex, InlineContext]]] = defaultdict(list)
        for copies in reference.values():
            for inline in copies.under(copies.root):
                self._bodies[inline.function].append((copies, inline))
        self._total = cache(lambda *parts: total([calling.profile for calling in parts]))
        self.typical = cache(lambda source: self.counts(dict.fromkeys(self.groups(source), 1)))
        """The counts of all runs of a source function."""

    def groups(self, function: Source) -> Iterator[RunGroup]:
        for copies, inline in self._bodies.get(function, ()):
            yield from (RunGroup(calling, inline) for calling in self._calling[copies])

    def counts(self, runs: Runs, unit: float = 1) -> list[ReferenceCounts]:
        """The counts of `runs` divided by `unit`. Calling contexts of one fraction are added up."""
        alike: dict[tuple[CopyIndex, InlineContext, float], list[CallingContext]] = {}
        for (calling, inline), part in runs.items():
            alike.setdefault((calling.copies, inline, round(part / unit, 12)), []).append(calling)
        return [
            ReferenceCounts(copies, self._total(one, *more) if more else one.profile, inline, part)
            for (copies, inline, part), (one, *more) in alike.items()
        ]

    def called(self, runs: Runs) -> dict[SourceCall, Runs]:
        """The runs that each call made during `runs` leads to, be the call inlined or not."""
        found: dict[SourceCall, Runs] = defaultdict(lambda: defaultdict(float))
        for (calling, inline), fraction in runs.items():
            for inner in calling.copies.inlined.get(inline, ()):
                found[inner.call_location, inner.function][RunGroup(calling, inner)] += fraction
            for call in calling.copies.calls.get(inline, ()):
                callees = found[call.location, call.callee]  # listed even if it never ran
                for group, part in self._callees(calling, call, call.symbol):
                    callees[group] += fraction * part
        return found

    def through_pointer(self, runs: Runs, location: LocationId, callee: Source) -> Runs:
        """The runs of `callee`, if all indirect calls at `location` during `runs` went to it.

        The target may know the callee where the reference does not: after `apply(square, x)` is
        inlined, its `f(x)` is a direct call. That can take no more than all runs of a group.
        """
        symbols = [c.function.name for c, body in self._bodies.get(callee, ()) if body is c.root]
        found = combined(
            {group: fraction * part}
            for (calling, inline), fraction in runs.items()
            for call in calling.copies.calls.get(inline, ())
            if call.location == location and not call.callee and symbols
            for group, part in self._callees(calling, call, symbols[0])
        )
        return {group: min(fraction, 1) for group, fraction in found.items()}

    def _callees(
        self, caller: CallingContext, call: LocatedCall, symbol: str
    ) -> Iterator[tuple[RunGroup, float]]:
        """The groups of the function `symbol` that a call leads to, and its fraction of each.

        A traced call has a calling context to itself. An untraced call gets its *call-site
        fraction* of the callee's untraced runs: its own count over the count of those.
        """
        calls = caller.profile.blocks[call.block]
        if traced := caller.callees.get((caller.profile.graph.blocks[call.block], call.position)):
            yield RunGroup(traced, traced.copies.root), 1
            calls -= traced.profile.blocks[0]
        if calls > 0 and (rest := self._untraced.get(symbol)) and rest.profile.blocks[0]:
            yield RunGroup(rest, rest.copies.root), calls / rest.profile.blocks[0]
