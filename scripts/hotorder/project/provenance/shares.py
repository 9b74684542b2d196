"""How the runs of each frame of the reference are shared among the frames of the target."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from hotorder.core.profile import Profile
from hotorder.project.provenance.copies import Copies, Key
from hotorder.project.provenance.places import Frame


class Witness(NamedTuple):
    """A frame of the reference, and the share of its runs that a frame of the target has."""

    copies: Copies
    profile: Profile
    frame: Frame
    share: float = 1

    def blocks(self, key: Key) -> dict[int, float]:
        return self.copies.frames[self.frame].get(key, {})

    def runs(self, key: Key) -> float:
        counts = self.profile.blocks
        return self.share * sum(counts[block] * times for block, times in self.blocks(key).items())


type Witnesses = Mapping[Frame, list[Witness]]


class Shares:
    """A frame stands for the call stacks that end in its chain of calls.

    So a frame of the target has all runs of a frame with a longer chain, and of one with a shorter
    chain the share that came through its own calls.
    """

    def __init__(
        self, reference: Iterable[tuple[Copies, Profile]], target: Iterable[Copies]
    ) -> None:
        self._within: dict[Frame, list[Witness]] = defaultdict(list)
        self._exactly: dict[Frame, list[Witness]] = defaultdict(list)
        for copies, profile in reference:
            for frame in copies.frames:
                self._exactly[frame].append(witness := Witness(copies, profile, frame))
                for shorter in (frame, *_shortened(frame)):
                    self._within[shorter].append(witness)
        self._inner: dict[Frame, list[Frame]] = {
            caller: []
            for copies in target
            for frame in (copies.root, *copies.frames)
            for caller in _with_callers(frame)
        }
        for frame in self._inner:
            if outer := next(filter(self._inner.__contains__, _shortened(frame)), None):
                self._inner[outer].append(frame)
        self._whole = cache(self._find_whole)

    def witnesses(self, target: Copies) -> tuple[Witnesses, float]:
        """The witnesses of each frame of a function, and by how much they overstate it.

        They stand for all calls of the function, though some were inlined elsewhere. That keeps
        counts whole, and a function that is now never called still gets its order of blocks.
        """
        frames = dict.fromkeys([target.root, *target.frames])
        scale = max((witness.share for witness in self._own(target.root)), default=0)
        if not scale:
            return {frame: self._whole(frame) for frame in frames}, 0
        return {
            frame: [
                w._replace(share=round(w.share / scale, 9)) if scale < 1 else w
                for w in self._own(frame)
            ]
            for frame in frames
        }, scale

    def _find_whole(self, frame: Frame) -> list[Witness]:
        """The witnesses of a frame, were its function inlined nowhere else."""
        witnesses = list(self._within.get(frame, ()))
        for shorter in _shortened(frame):
            (caller, site), *calls = frame.calls[len(shorter.calls) :]
            for witness in self._exactly.get(shorter, ()):
                made = sum(w.runs((site, "call")) for w in self._whole(Frame(caller, tuple(calls))))
                entries = witness.profile.blocks[0]
                witnesses.append(witness._replace(share=min(made / entries, 1) if entries else 0))
        return witnesses

    def _own(self, frame: Frame) -> list[Witness]:
        """The witnesses of a frame, less what copies inlined further up have taken."""
        taken: dict[tuple[Copies, Frame], float] = defaultdict(float)
        for inner in self._inner[frame]:
            for witness in self._whole(inner):
                taken[witness.copies, witness.frame] += witness.share
        return [
            w._replace(share=max(round(w.share - taken[w.copies, w.frame], 12), 0))
            if (w.copies, w.frame) in taken
            else w
            for w in self._whole(frame)
        ]


def _with_callers(frame: Frame) -> Iterator[Frame]:
    """A frame and those that it was inlined into, of which nothing else may be left."""
    yield frame
    yield from (Frame(caller, frame.calls[n:]) for n, (caller, _) in enumerate(frame.calls, 1))


def _shortened(frame: Frame) -> Iterator[Frame]:
    """The frame with ever fewer of its outer calls."""
    return (Frame(frame.function, frame.calls[:n]) for n in reversed(range(len(frame.calls))))
