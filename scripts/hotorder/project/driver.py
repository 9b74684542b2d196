"""Running any projector, for the commands, the experiment and the studies alike."""

import math
from collections.abc import Callable
from dataclasses import replace

from hotorder.core.calls import inlined
from hotorder.core.cfg import Module
from hotorder.core.method import Method
from hotorder.core.profile import Kind, Profile, Profiles, Scope, is_per_call, without_contexts
from hotorder.match.functions import counterparts
from hotorder.predict import PREDICTORS

CALLS = 2**16
"""Projectors count in whole numbers, so a prediction is projected as this many calls."""
FALLBACK = PREDICTORS["llvm"]
"""Estimates the functions of which a projector found no trace in the reference."""


def run_projector(
    projector: Method, reference: Module, profiles: Profiles, target: Module
) -> Profiles:
    """The profiles of the functions that the projector finds, each saying what kind it is.

    A projection is no better than its input, so that of a prediction is a prediction too.
    """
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


def completed(projected: Profiles, target: Module, predict: Callable[[], Profiles]) -> Profiles:
    """`projected` for every function of `target`. `predict` is called only if one is missing."""
    predicted = predict() if len(projected) < len(target) else {}
    return {name: projected.get(name) or predicted[name].as_prediction() for name in target}


def names_that_ran(reference: Module, profiles: Profiles) -> set[str]:
    """Inlined functions included. Of any other function a projector needs only the graph."""
    ran = [function for name, function in reference.items() if any(profiles[name].blocks)]
    return {name for f in ran for name in (f.name, f.source.name)} | inlined(ran)


def _adds_up(profile: Profile) -> bool:
    """Whether the contexts still make up the counts, which a user may have edited."""
    parts = profile.contexts.values()
    ours = [profile.blocks[0], *profile.edges.values()]
    sums = [
        sum(p.blocks[0] for p in parts),
        *(sum(p.edges[e] for p in parts) for e in profile.edges),
    ]
    return not parts or all(map(math.isclose, ours, sums, strict=True))
