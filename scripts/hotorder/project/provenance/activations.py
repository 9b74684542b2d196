"""The runs of each source function in the reference, as finely as they can be told apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hotorder.core.cfg import Source
from hotorder.core.profile import Chain, Profile, Profiles
from hotorder.project.provenance.copies import Copies, LocatedCall
from hotorder.project.provenance.places import Frame, Place


@dataclass(eq=False)
class Context:
    """The counts of one function of the reference for one chain of calls."""

    copies: Copies
    profile: Profile
    callees: dict[tuple[str, int], "Context"] = field(default_factory=dict)
    """The context that each traced call leads to, by its block's name and its position."""


class Activation(NamedTuple):
    """The runs of one source function within a context: the function itself, or one inlined."""

    context: Context
    frame: Frame


type Mixture = dict[Activation, float]
"""Some of the runs of one source function: what fraction of each activation they are."""


def mixed(mixtures: Iterable[Mixture], factor: float = 1) -> Mixture:
    total: Mixture = defaultdict(float)
    for mixture in mixtures:
        for activation, fraction in mixture.items():
            total[activation] += factor * fraction
    return total


class Activations:
    def __init__(self, reference: Mapping[str, Copies], profiles: Profiles) -> None:
        contexts: dict[tuple[str, Chain], Context] = {
            (name, chain): Context(copies, profile)
            for name, copies in reference.items()
            for chain, profile in profiles[name].by_context().items()
        }
        self._contexts: dict[Copies, list[Context]] = defaultdict(list)
        self._untraced: dict[str, Context] = {}
        for (name, chain), context in contexts.items():
            self._contexts[context.copies].append(context)
            if not chain:
                self._untraced[name] = context
            elif caller := contexts.get((chain[-1].function, chain[:-1])):
                caller.callees[chain[-1].block, chain[-1].position] = context
        self._frames: dict[Source, list[tuple[Copies, Frame]]] = defaultdict(list)
        for copies in reference.values():
            for frame in copies.under(copies.root):
                self._frames[frame.function].append((copies, frame))

    def of(self, function: Source) -> Iterator[Activation]:
        for copies, frame in self._frames.get(function, ()):
            yield from (Activation(context, frame) for context in self._contexts[copies])

    def called(self, mixture: Mixture) -> dict[tuple[Place, Source | None], Mixture]:
        """What `mixture` calls at each place, inlined or not. An indirect call names nothing."""
        found: dict[tuple[Place, Source | None], Mixture] = defaultdict(lambda: defaultdict(float))
        for (context, frame), fraction in mixture.items():
            for inner in context.copies.inlined.get(frame, ()):
                found[inner.place, inner.function][Activation(context, inner)] += fraction
            for call in context.copies.calls.get(frame, ()):
                callees = found[call.place, call.callee]
                for activation, part in self._callees(context, call, call.symbol):
                    callees[activation] += fraction * part
        return found

    def through_pointer(self, mixture: Mixture, place: Place, callee: Source) -> Mixture:
        """The runs of `callee`, were it the target of all indirect calls at `place`."""
        symbols = [c.function.name for c, frame in self._frames.get(callee, ()) if frame is c.root]
        found = mixed(
            {activation: fraction * part}
            for (context, frame), fraction in mixture.items()
            for call in context.copies.calls.get(frame, ())
            if call.place == place and not call.callee and symbols
            for activation, part in self._callees(context, call, symbols[0])
        )
        return {activation: min(fraction, 1) for activation, fraction in found.items()}

    def _callees(
        self, context: Context, call: LocatedCall, symbol: str
    ) -> Iterator[tuple[Activation, float]]:
        """A call that was not traced gets its fraction of all such calls of the callee."""
        calls = context.profile.blocks[call.block]
        if traced := context.callees.get((context.profile.graph.blocks[call.block], call.position)):
            yield Activation(traced, traced.copies.root), 1
            calls -= traced.profile.blocks[0]
        if calls > 0 and (rest := self._untraced.get(symbol)) and rest.profile.blocks[0]:
            yield Activation(rest, rest.copies.root), calls / rest.profile.blocks[0]
