"""Running a projector, so that its result says what it is."""

from collections.abc import Callable
from dataclasses import replace

from hotorder.core.cfg import Module
from hotorder.core.pairing import counterparts
from hotorder.core.profile import Kind, Profile, Profiles, Scope, is_per_call

CALLS = 2**16
"""Projectors count in whole numbers, so a prediction is projected as this many calls."""

type Projector = Callable[[Module, Profiles, Module], Profiles]


def carry(projector: Projector, reference: Module, profiles: Profiles, target: Module) -> Profiles:
    """A projection is no better than its input: a prediction stays one, and unknown is unknown."""
    given = {
        name: profile.scaled(CALLS) if profile.scope is Scope.CALL else profile
        for name, profile in profiles.items()
    }
    originals, predicted = counterparts(reference, target), is_per_call(profiles)

    def described(name: str, profile: Profile) -> Profile:
        source = profiles[originals[name].name] if name in originals else None
        if predicted or profile.scope is Scope.CALL or (source and source.scope is Scope.CALL):
            profile = profile.if_called or profile
            return profile.scaled(1 / (profile.blocks[0] or CALLS)).as_prediction()
        kinds = [Kind.PROJECTED, source.kind] if source else [Kind.PROJECTED]
        return replace(profile, kind=Kind.weakest(set(kinds) - {Kind.UNSTATED}))

    return {name: described(name, p) for name, p in projector(reference, given, target).items()}
