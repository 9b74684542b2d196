"""Holding each function's entries to the calls that the target makes.

The optimizer deletes a pure call whose result is dead, and sinks or hoists one out of a loop. The
call keeps its location, so only the caller's fitted counts show that it now runs less often. And
where the reference inlined a function, what is left of it may not tell how often it was entered.
"""

from collections import Counter, defaultdict

from hotorder.core.calls import call_counts, call_sites, components_callers_first, inlined
from hotorder.core.cfg import CallSite, Function, Module
from hotorder.core.profile import Profile, Profiles, Scope
from hotorder.project.provenance.solver import Solver

SLACK = 0.8
"""A function keeps its counts while its entries and its calls agree within this factor."""


def agreeing_with_calls(
    reference: Module, profiles: Profiles, target: Module, projected: Profiles, solver: Solver
) -> Profiles:
    """Correct each function, callers first. Functions that call each other are scaled together."""
    if any(profile.scope is Scope.CALL for profile in profiles.values()):
        return projected
    ran = [function for name, function in reference.items() if any(profiles[name].blocks)]
    outside, hidden = _entries_from_outside(reference, profiles), inlined(ran)
    sites = {name: _sites(target[name], profile) for name, profile in projected.items()}
    calls = {name: +Counter(call_counts(sites[name], p)) for name, p in projected.items()}

    result, called = dict(projected), defaultdict[str, float](float)
    for names in components_callers_first(calls):
        members = set(names)
        inner = sum(n for name in names for callee, n in calls[name].items() if callee in members)
        entered = sum(projected[name].blocks[0] for name in names) - inner
        made, sources = sum(called[name] for name in names), {target[n].source.name for n in names}
        fewer = made < SLACK * entered and not any(outside[source] > 0 for source in sources)
        more = SLACK * made > entered and not inner and not hidden.isdisjoint(sources)
        for name in names:
            if fewer and made:
                result[name] = projected[name].scaled(made / entered)
            elif fewer:
                result[name] = Profile.zero(target[name], if_called=projected[name])
            elif more and name in solver.functions:
                result[name] = solver.solve(name, made)
            for callee, count in call_counts(sites[name], result[name]).items():
                called[callee] += count
    return result


def _entries_from_outside(module: Module, profiles: Profiles) -> Counter[str]:
    """How often each source function was entered through a pointer, or by code that we lack."""
    entries = Counter[str]()
    for name, function in module.items():
        entries[function.source.name] += round(profiles[name].blocks[0])
        for callee, count in call_counts(_sites(function, profiles[name]), profiles[name]).items():
            if callee in module:
                entries[module[callee].source.name] -= round(count)
    return entries


def _sites(function: Function, profile: Profile) -> list[CallSite]:
    bodies = function.origins if any(profile.blocks) else ()
    return call_sites((operation for operation, _ in body) for body in bodies)
