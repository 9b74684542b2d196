"""The counts of the reference that speak for each frame of one function of the target."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

from hotorder.core.cfg import Edge, Source
from hotorder.core.loops import Loop
from hotorder.core.profile import Profile, total
from hotorder.project.provenance.activations import Activations, Context, Mixture
from hotorder.project.provenance.copies import Copies, Key
from hotorder.project.provenance.places import Frame
from hotorder.project.provenance.trip_counts import Distribution, Work, modelled, recorded


class Witness(NamedTuple):
    """A frame of the reference, and the share of its runs that a frame of the target has."""

    copies: Copies
    profile: Profile
    frame: Frame
    share: float = 1

    def blocks(self, key: Key) -> dict[int, float]:
        return self.copies.frames.get(self.frame, {}).get(key, {})

    def runs(self, key: Key) -> float:
        counts = self.profile.blocks
        return self.share * sum(counts[block] * times for block, times in self.blocks(key).items())

    def taken(self, edges: Iterable[Edge]) -> float:
        return self.share * sum(self.profile.edges[edge] for edge in edges)

    def leaving(self, block: int) -> list[float]:
        """How often a block went to each successor."""
        return [self.taken([(block, v)]) for v in self.copies.function.successors[block]]

    def trip_counts(self, loop: Loop, total: float, factor: int = 1) -> Distribution:
        """Those of a loop, counted at a block of it that runs `total` times."""
        entries = self.taken(self.copies.nest.entries(loop))
        header = Work(entries, self.share * self.profile.blocks[loop.header])
        trips = {n: self.share * k for n, k in self.profile.trips.get(loop.header, {}).items()}
        guess = partial(modelled, Work(entries, total), factor, guarded=total < header.trips)
        return recorded(trips, header, total) or guess()


class Pool:
    """Makes witnesses, adding up the contexts that have the same share."""

    def __init__(self, activations: Activations) -> None:
        self._sum = cache(_sum)
        self.typical = cache(lambda source: self.of(dict.fromkeys(activations.of(source), 1)))

    def of(self, mixture: Mixture, scale: float = 1) -> list[Witness]:
        groups: dict[tuple[Copies, Frame, float], list[Context]] = defaultdict(list)
        for (context, frame), fraction in mixture.items():
            groups[context.copies, frame, round(fraction / scale, 12)].append(context)
        return [
            Witness(copies, self._sum(*contexts), frame, share)
            for (copies, frame, share), contexts in groups.items()
        ]


class Witnesses(NamedTuple):
    counted: Mapping[Frame, list[Witness]]
    """For each frame whose runs are known. One that never ran has an empty list."""
    entered: list[Witness]
    """The runs of the outermost frame that start with a call."""
    recursion: Mapping[Frame, Work]
    """For a frame whose recursion became a loop, its calls from outside and those of itself."""
    pool: Pool

    def hottest(self) -> float:
        """The largest count in any function that speaks for this one."""
        return max(
            (w.share * max(w.profile.blocks) for ws in self.counted.values() for w in ws), default=0
        )

    def typical(self, function: Source) -> list[Witness]:
        """All runs of a source function. They tell how a copy of it branches, not how often."""
        return self.pool.typical(function)


def _sum(*contexts: Context) -> Profile:
    return total([c.profile for c in contexts]) if len(contexts) > 1 else contexts[0].profile
