"""The measured counts that apply to one function of the target, as the constraints read them.

The reference is the profiled build, and the target is the build that needs counts. A function of
the target consists of *inline contexts*: its own body, and each body that was inlined into it.
inlining.py decides which of the reference's runs belong to each. If `g` was called 10 times from
`f` and 30 times from elsewhere, and the profile does not tell those apart, then the `g` that is
inlined into `f` gets the counts of the reference's `g` with the fraction 1/4.

A *trip* is one run of a loop's body, and a block's *factor* is how many runs of a source
instruction one run of the block stands for, as 8 in a loop vectorized by 8.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from hotorder.core.cfg import Edge, Source
from hotorder.core.loops import Loop
from hotorder.core.profile import Profile
from hotorder.project.provenance.copies import BlockFactors, CopyIndex, SourceInstruction
from hotorder.project.provenance.locations import InlineContext
from hotorder.project.provenance.trip_distribution import LoopTotals, TripDistribution


class ReferenceCounts(NamedTuple):
    """A `fraction` of the counts of one inline context of the reference.

    `copies` and `profile` are those of the compiled function that holds the inline context. Every
    count that a method returns is already multiplied by `fraction`.
    """

    copies: CopyIndex
    profile: Profile
    inline: InlineContext
    fraction: float

    def blocks(self, instruction: SourceInstruction) -> BlockFactors:
        """The reference's blocks that hold copies of a source instruction."""
        return self.copies.instructions.get(self.inline, {}).get(instruction, {})

    def runs(self, instruction: SourceInstruction) -> float:
        """How often a source instruction ran, in all its copies."""
        counts, blocks = self.profile.blocks, self.blocks(instruction)
        return self.fraction * sum(counts[block] * factor for block, factor in blocks.items())

    def taken(self, edges: Iterable[Edge]) -> float:
        return self.fraction * sum(self.profile.edges[edge] for edge in edges)

    def successor_counts(self, block: int) -> list[float]:
        return [self.taken([(block, v)]) for v in self.copies.function.successors[block]]

    def trip_distribution(self, loop: Loop, total: float, factor: int = 1) -> TripDistribution:
        """A loop's trip counts: those that the profiler recorded, or else a model of them.

        Trips are counted at a block of the loop that ran `total` times. If that is less often than
        the header, then an entry can leave before its first trip. `factor` is for the model.
        """
        entries = self.taken(self.copies.nest.entries(loop))
        header = LoopTotals(entries, self.fraction * self.profile.blocks[loop.header])
        trips = {n: self.fraction * k for n, k in self.profile.trips.get(loop.header, {}).items()}
        if recorded := TripDistribution.recorded(trips, header, total):
            return recorded
        return TripDistribution.modelled(LoopTotals(entries, total), factor, total < header.trips)


class AssignedCounts(NamedTuple):
    """All the reference's counts that were assigned to one function of the target."""

    counts: Mapping[InlineContext, list[ReferenceCounts]]
    """Those of each inline context. One that never ran has an empty list, and one whose runs are
    unknown is absent."""
    entered: list[ReferenceCounts]
    """The runs of the function's own body that start with a call, and not with the jump that
    tailcallelim put in the place of a recursive call."""
    recursion: Mapping[InlineContext, LoopTotals]
    """For an inline context whose recursion became a loop, its calls from outside (`entries`) and
    its calls of itself (`trips`)."""
    typical: Callable[[Source], list[ReferenceCounts]]
    """All runs of a source function. They tell how a copy of it branches, not how often it runs."""

    def hottest(self) -> float:
        """The largest block count in any function of the reference that these counts come from."""
        every = (ref for refs in self.counts.values() for ref in refs)
        return max((ref.fraction * max(ref.profile.blocks) for ref in every), default=0)
