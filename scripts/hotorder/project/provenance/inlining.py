"""Which of the reference's runs of a source function happen in which copy of it in the target.

An inlined body takes the runs that came through its call. What no copy takes is left to the
function itself.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from hotorder.core.cfg import Source
from hotorder.core.profile import Scope
from hotorder.project.provenance.activations import Activations, Mixture, mixed
from hotorder.project.provenance.copies import Copies
from hotorder.project.provenance.places import Frame, Place
from hotorder.project.provenance.trip_counts import Work

ROUNDS = 12
"""Functions that were inlined into each other settle on their fractions within so many."""
DEEPEST_VANISHED = 8
DIGITS = 9
"""Fractions are rounded to so many, so that what is all taken leaves exactly 0."""


@dataclass
class Reach:
    """What follows from entering one frame of the target with a mixture of runs."""

    frames: dict[Frame, Mixture] = field(default_factory=dict)
    """Its runs and those of the frames inlined into it, but for those that are unknown."""
    taken: list[Mixture] = field(default_factory=list)
    """Runs that were calls in the reference and no longer enter their function."""
    looping: dict[Source, list[Mixture]] = field(default_factory=lambda: defaultdict(list))
    """Recursive calls that became a jump back to an outer frame."""
    cloned: dict[str, list[Mixture]] = field(default_factory=lambda: defaultdict(list))
    """Calls that now go to a specialized clone, by its symbol."""

    recursion: dict[Frame, Work] = field(default_factory=dict)
    """For each frame that such jumps lead to, how often it is called and jumped to."""

    def include(self, inner: "Reach") -> None:
        self.frames |= inner.frames
        self.taken += inner.taken
        self.recursion |= inner.recursion
        for function, mixtures in inner.looping.items():
            self.looping[function] += mixtures
        for symbol, mixtures in inner.cloned.items():
            self.cloned[symbol] += mixtures


class Inlining:
    def __init__(self, activations: Activations, target: Sequence[Copies]) -> None:
        self._activations = activations
        self._symbols: dict[Source, list[str]] = defaultdict(list)
        for copies in sorted(target, key=lambda copies: len(copies.function.name)):
            self._symbols[copies.root.function].append(copies.function.name)
        self._clones = {
            symbol
            for symbols in self._symbols.values()
            for symbol in symbols
            if ".specialized." in symbol and len(symbols) > 1
        }
        self.entered: dict[Copies, Mixture] = {}
        """The runs with which each function of the target is entered."""
        self.reach: dict[Copies, Reach] = {}
        self._settle(sorted(target, key=lambda copies: -len(copies.frames)))  # callers first

    def all_runs(self, target: Copies) -> Mixture:
        """The runs that would be a function's, were it inlined nowhere.

        The parts of a split coroutine are one source function, and each keeps its own runs.
        """
        name, symbols = target.function.name, self._symbols[target.root.function]
        heir = name in self._clones or name == next(s for s in symbols if s not in self._clones)
        return {
            activation: 1
            for activation in self._activations.of(target.root.function)
            if (symbol := activation.context.copies.function.name) == name
            or (heir and symbol not in symbols)
        }

    def follow(self, target: Copies, frame: Frame, mixture: Mixture) -> Reach:
        """After tail call elimination, a frame also has the runs of the calls that it made."""
        reach = self._follow_calls(target, frame, mixture)
        if again := mixed(reach.looping.pop(frame.function, ())):
            further = mixed(self._follow_calls(target, frame, again).looping[frame.function])
            ratio = sum(further.values()) / sum(again.values())
            looped = mixed([again], 1 / (1 - ratio) if ratio < 1 else 1)  # a geometric series
            reach = self._follow_calls(target, frame, mixed([mixture, looped]))
            reach.looping.pop(frame.function, ())
            reach.taken.append(looped)
            if all(a.frame is a.context.copies.root for a in (*mixture, *looped)):
                reach.recursion[frame] = Work(_entries(mixture), _entries(looped))
        return reach

    def _settle(self, target: Sequence[Copies]) -> None:
        taken: dict[Copies, Mixture] = defaultdict(dict)
        gone: Mixture = defaultdict(float)
        offered: dict[Copies, Mixture] = {}
        runs = {copies: self.all_runs(copies) for copies in target}
        for _ in range(ROUNDS):
            before = dict(offered)
            for copies in target:
                if (name := copies.function.name) in self._clones:
                    left = mixed(m for r in self.reach.values() for m in r.cloned.get(name, ()))
                else:
                    left = {a: 1 - gone[a] + taken[copies].get(a, 0) for a in runs[copies]}
                if (left := _rounded(left)) != offered.get(copies):
                    offered[copies] = left
                    self._enter(copies, left)
                    now = _movable(mixed(self.reach[copies].taken))
                    for activation, more in mixed([now, mixed([taken[copies]], -1)]).items():
                        gone[activation] += more
                    taken[copies] = now
            if offered == before:
                return

    def _enter(self, target: Copies, left: Mixture) -> None:
        """Of what other functions leave to it, a recursive function takes a part itself.

        If it is entered with x of an activation, it takes a + b * x, and the two make up `left`.
        """
        reach = self.follow(target, target.root, left)
        taken = _movable(mixed(reach.taken))
        if own := [activation for activation in left if activation in taken]:
            others = {a: fraction for a, fraction in left.items() if a not in taken}
            fixed = mixed(self.follow(target, target.root, others).taken)
            slope = {a: (taken[a] - fixed[a]) / left[a] for a in own}
            left = _rounded(others | {a: (left[a] - fixed[a]) / (1 + slope[a]) for a in own}, 15)
            reach = self.follow(target, target.root, left)
        self.entered[target], self.reach[target] = left, reach

    def _follow_calls(self, target: Copies, frame: Frame, mixture: Mixture) -> Reach:
        reach, called = Reach({frame: mixture}), self._activations.called(mixture)

        def runs(place: Place, callee: Source) -> Mixture | None:
            if (place, callee) in called or not mixture:
                return called.get((place, callee), {})
            if (place, None) in called:
                return self._activations.through_pointer(mixture, place, callee)
            return None  # as for std::string, whose code is not in an unoptimized module

        calls = Counter((call.place, call.callee) for call in target.calls.get(frame, ()))
        kept = set[tuple[Place, Source | None]]()
        for inner in target.inlined.get(frame, ()):
            kept.add((inner.place, inner.function))
            if (inlined := runs(inner.place, inner.function)) is not None:
                # Of an unrolled call, the inliner may take some copies and leave others.
                inlined = mixed([inlined], 1 / (1 + calls[inner.place, inner.function]))
                reach.taken.append(inlined)
                reach.include(self.follow(target, inner, inlined))
        for call in target.calls.get(frame, ()):
            if (
                (call.place, call.callee) not in kept
                and call.callee
                and call.symbol in self._clones
            ):
                reach.cloned[call.symbol].append(cloned := runs(call.place, call.callee) or {})
                reach.taken.append(cloned)
            kept.add((call.place, call.callee))
        for (place, callee), lost in called.items():
            if callee and lost and (place, callee) not in kept:
                self._lose(target, frame, callee, lost, reach)
        return reach

    def _lose(self, target: Copies, frame: Frame, callee: Source, runs: Mixture, to: Reach) -> None:
        """Account for a call of the reference that the target does not have at its place."""
        if any(outer.function == callee for outer in frame.outwards()):
            if callee not in target.stray_callees:
                to.looping[callee].append(runs)
            return
        for _ in range(DEEPEST_VANISHED * (callee not in target.callees)):
            to.taken.append(runs)  # it was folded away, and so were its own calls
            called = self._activations.called(runs).items()
            if not (runs := mixed(m for (_, f), m in called if f not in target.callees)):
                return


def _entries(mixture: Mixture) -> float:
    return round(sum(part * a.context.profile.blocks[0] for a, part in mixture.items()), 6)


def _rounded(mixture: Mixture, digits: int = DIGITS) -> Mixture:
    least = 10**-DIGITS
    return {a: round(fraction, digits) for a, fraction in mixture.items() if fraction > least}


def _movable(mixture: Mixture) -> Mixture:
    """A prediction is of a typical call, of which inlining elsewhere takes nothing away."""
    return {a: part for a, part in mixture.items() if a.context.profile.scope is Scope.RUN}
