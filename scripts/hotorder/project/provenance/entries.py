"""The last step of projection: make each function's entry count agree with its callers' counts.

Each function of the target build is first fitted alone, to the counts of the profiled build (the
reference). That gets its entries wrong in two cases.

- It is now called less often. The optimizer deletes a pure call whose result is dead, and LICM
  sinks or hoists one out of a loop. Here `digits` is called once, and not `n` times:

      for (i = 0; i < n; i++) last = digits(i);

  The call keeps its location, so only the fitted counts of the caller show that.
- It is called more often than it seemed. Where the reference inlined the function, what is left of
  the body may not tell how often it was entered.
"""

from collections import Counter, defaultdict

from hotorder.core.calls import call_counts, components_callers_first, direct_calls, inlined
from hotorder.core.cfg import CallSite, Function, Module
from hotorder.core.profile import Profile, Profiles, Scope
from hotorder.core.sharing import once
from hotorder.project.provenance.solver import Solver

SLACK = 0.8
"""No function is corrected whose entries and calls agree within this factor, since the callers'
counts are estimates too."""


def agreeing_with_calls(
    reference: Module, profiles: Profiles, target: Module, projected: Profiles, solver: Solver
) -> Profiles:
    """Correct each function, callers first. Those that call each other are scaled down together.

    Nothing is done to the projection of a prediction. That has the counts of one call of each
    function (`Scope.CALL`), so a caller's counts say nothing of a callee's.
    """
    if any(profile.scope is Scope.CALL for profile in profiles.values()):
        return projected
    ran = [function for name, function in reference.items() if any(profiles[name].blocks)]
    outside, was_inlined = _entries_from_outside(reference, profiles), inlined(ran)
    sites = {name: _sites(target[name], profile) for name, profile in projected.items()}
    calls = {name: +Counter(call_counts(sites[name], p)) for name, p in projected.items()}

    result, called = dict(projected), defaultdict[str, float](float)
    for names in components_callers_first(calls):
        members = set(names)
        inner = sum(n for name in names for callee, n in calls[name].items() if callee in members)
        entered = sum(projected[name].blocks[0] for name in names) - inner
        made, sources = sum(called[name] for name in names), {target[n].source.name for n in names}
        # We see only direct calls, so too few prove nothing if there are other callers.
        fewer = made < SLACK * entered and not any(outside[source] > 0 for source in sources)
        # One that the reference inlined and that has too few entries is fitted again with `made`
        # entries. That is not for a recursive one, whose entries also include its own calls.
        more = SLACK * made > entered and not inner and not was_inlined.isdisjoint(sources)
        for name in names:
            if fewer and made:
                result[name] = projected[name].scaled(made / entered)
            elif fewer:  # it no longer runs, but `if_called` keeps which blocks would be hot
                result[name] = Profile.zero(target[name], if_called=projected[name])
            elif more and name in solver.functions:  # the others were copied, or lack locations
                result[name] = solver.solve(name, made)
                sites[name] = _sites(target[name], result[name])  # it may not have run before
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
    """The direct calls of a function. One that never ran is not searched."""
    return once(direct_calls, function) if any(profile.blocks) else []
