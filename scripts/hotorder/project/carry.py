"""Running a projector, so that its result says what it is."""

import math
from dataclasses import replace

from hotorder.core.cfg import Module
from hotorder.core.method import Method
from hotorder.core.pairing import counterparts
from hotorder.core.profile import Kind, Profile, Profiles, Scope, is_per_call, without_contexts

CALLS = 2**16
"""Projectors count in whole numbers, so a prediction is projected as this many calls."""


def carry(projector: Method, reference: Module, profiles: Profiles, target: Module) -> Profiles:
    """A projection is no better than its input: a prediction stays one, and unknown is unknown."""
    if not (projector.contexts and all(map(_adds_up, profiles.values()))):
        profiles = without_contexts(profiles)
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

    projected = projector.load()(reference, given, target)
    return {name: described(name, profile) for name, profile in projected.items()}


def _adds_up(profile: Profile) -> bool:
    """Whether the contexts still make up the counts, which a user may have edited."""
    parts = profile.contexts.values()
    ours = [profile.blocks[0], *profile.edges.values()]
    sums = [
        sum(p.blocks[0] for p in parts),
        *(sum(p.edges[e] for p in parts) for e in profile.edges),
    ]
    return not parts or all(map(math.isclose, ours, sums))
