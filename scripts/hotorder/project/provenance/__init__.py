"""Projection by where each instruction came from. docs/provenance.md explains the method."""

from dataclasses import replace

from hotorder.core.cfg import Function, Module
from hotorder.core.pairing import counterparts
from hotorder.core.profile import Profile, Profiles
from hotorder.flow.fit import fit
from hotorder.flow.propagate import propagate
from hotorder.project import histogram
from hotorder.project.provenance.branches import branch_claims, guess
from hotorder.project.provenance.copies import Copies
from hotorder.project.provenance.places import Atlas
from hotorder.project.provenance.shares import Shares
from hotorder.project.provenance.sums import entry_claims, sum_claims
from hotorder.project.provenance.trips import trip_claims
from hotorder.project.provenance.unchanged import unchanged
from hotorder.project.template import repaired

CLAIMS = (entry_claims, sum_claims, branch_claims, trip_claims)
MOST_COPIES = 1000
FINE = 1024
"""Into how many parts a run is cut where the evidence is itself in fractions."""


def project(reference: Module, profiles: Profiles, target: Module) -> Profiles:
    ran = {name: function for name, function in reference.items() if _ran(profiles[name])}
    originals = counterparts(reference, target)
    pairs = {name: old for name, old in originals.items() if old.name in ran}
    projected = {}
    for name in unchanged(pairs, ran, target):
        old = profiles[pairs[name].name]
        projected[name] = replace(old, graph=target[name])
        del ran[pairs[name].name]
    projected |= _by_origins(ran, profiles, [f for n, f in target.items() if n not in projected])

    for name in [name for name in originals if name not in projected]:
        old, function = profiles[originals[name].name], target[name]
        projected[name] = (
            _by_looks(pairs[name], old, function) if name in pairs else _cold(function)
        )
    return projected


def _by_origins(ran: Module, profiles: Profiles, target: list[Function]) -> Profiles:
    atlas = Atlas(ran.values(), target)
    old = [(Copies(function, atlas), profiles[name]) for name, function in ran.items()]
    warm = {frame.function for copies, _ in old for frame in copies.frames}
    new = [Copies(f, atlas) for f in target if atlas.source(f.source) in warm]
    shares = Shares(old, new)
    return {copies.function.name: _solve(copies, shares) for copies in new if _located(copies)}


def _located(copies: Copies) -> bool:
    """Whether locations tell its blocks apart. Those from one huge macro all have the same."""
    spread = [len(blocks) for keys in copies.frames.values() for blocks in keys.values()]
    return 0 < max(spread, default=0) <= MOST_COPIES


def _ran(profile: Profile) -> bool:
    return any(profile.blocks)


def _solve(target: Copies, shares: Shares) -> Profile:
    witnesses, scale = shares.witnesses(target)
    claims = [claim for find in CLAIMS for claim in find(target, witnesses)]
    measured = not any(count % 1 for w in witnesses[target.root] for count in w.profile.blocks)
    profile = fit(target.function, claims, 1 if measured and not target.function.weights else FINE)
    if not any(profile.blocks):
        return _cold(target.function)
    if not scale:
        return Profile.zero(target.function, if_called=profile)
    return profile if scale == 1 else profile.scaled(scale)


def _cold(function: Function) -> Profile:
    profile = propagate(function, [guess(function, block) for block in range(len(function))])
    return Profile.zero(function, if_called=profile)


def _by_looks(original: Function, profile: Profile, function: Function) -> Profile:
    """For want of debug information, match blocks by their operations, as Histogram does."""
    old, new = (
        replace(f, opcodes=[[operation for operation, _ in body] for body in f.origins])
        for f in (original, function)
    )
    return replace(repaired(profile, histogram.match(old, new), new), graph=function)
