"""What Hash and Histogram share (the thesis's Algorithm 3): match blocks, copy counts, repair."""

from collections.abc import Callable

from hotorder.core.cfg import Function, Module
from hotorder.core.profile import Profile, Profiles
from hotorder.core.sharing import once
from hotorder.flow.repair import repair
from hotorder.match import Matching as Matching
from hotorder.match.functions import counterparts

type Matcher = Callable[[Function, Function], Matching]
type Transfer = Callable[[Profile, Matching, Function], Profile]


def project_by(
    match: Matcher, transfer: Transfer, reference: Module, profiles: Profiles, target: Module
) -> Profiles:
    projected = {}
    for name, original in counterparts(reference, target).items():
        profile, function = profiles[original.name], target[name]
        if any(profile.blocks):
            matching = once(match, original, function)
            projected[name] = once(transfer, profile, matching, function)
        else:
            projected[name] = once(Profile.zero, function)
    return projected


def repaired(profile: Profile, matching: Matching, target: Function) -> Profile:
    """Matched blocks and the edges between them keep their counts as far as conservation allows."""
    blocks = {new: profile.blocks[old] for old, new in matching.items()}
    moved = {(matching.get(u), matching.get(v)): n for (u, v), n in profile.edges.items()}
    return repair(target, blocks, {edge: moved[edge] for edge in target.edges if edge in moved})


def copied(profile: Profile, matching: Matching, target: Function) -> Profile:
    """Matched blocks keep their counts and the others get 0."""
    blocks = {new: profile.blocks[old] for old, new in matching.items()}
    return Profile.of_blocks(target, [blocks.get(block, 0) for block in range(len(target))])


def summed(profile: Profile, matching: Matching, target: Function) -> Profile:
    """As in the published figures, where several blocks may land on one.

    That gets the sum of their incoming edges or that of their outgoing ones, whichever is larger.
    """
    entering: list[float] = [0] * len(target)
    leaving = entering.copy()
    for (u, v), count in profile.edges.items():
        if u in matching:
            leaving[matching[u]] += count
        if v in matching:
            entering[matching[v]] += count
    return Profile.of_blocks(target, list(map(max, entering, leaving, strict=True)))
