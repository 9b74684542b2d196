"""Projection by where each instruction came from. docs/provenance.md explains the method."""

from dataclasses import replace

from hotorder.core.cfg import Function, Module
from hotorder.core.profile import Profile, Profiles
from hotorder.match import histogram
from hotorder.match.functions import counterparts
from hotorder.project.provenance.checks import require_line_tables, require_same_sources
from hotorder.project.provenance.entries import agreeing_with_calls
from hotorder.project.provenance.guesses import never_ran
from hotorder.project.provenance.solver import Solver
from hotorder.project.provenance.unchanged import unchanged
from hotorder.project.template import repaired


def project(reference: Module, profiles: Profiles, target: Module) -> Profiles:
    ran = {name: function for name, function in reference.items() if any(profiles[name].blocks)}
    originals = counterparts(reference, target)
    pairs = {name: old for name, old in originals.items() if old.name in ran}
    require_line_tables(pairs, profiles, target)
    require_same_sources(pairs, ran, target)

    projected = {}
    for name in unchanged(pairs, ran, target):
        old = profiles[pairs[name].name]
        projected[name] = Profile(target[name], old.blocks, old.edges)
        del ran[pairs[name].name]
    changed = [function for name, function in target.items() if name not in projected]
    solver = Solver(reference, ran.values(), profiles, target, changed)
    projected |= {name: solver.solve(name) for name in solver.functions}
    for name in [name for name in originals if name not in projected]:
        old, function = profiles[originals[name].name], target[name]
        projected[name] = (
            _by_looks(pairs[name], old, function) if name in pairs else never_ran(function)
        )
    return agreeing_with_calls(reference, profiles, target, projected, solver)


def _by_looks(original: Function, profile: Profile, function: Function) -> Profile:
    """For want of locations, match blocks by their operations, as Histogram does."""
    old, new = (
        replace(f, opcodes=[[operation for operation, _ in body] for body in f.origins])
        for f in (original, function)
    )
    return replace(repaired(profile, histogram.match(old, new), new), graph=function)
