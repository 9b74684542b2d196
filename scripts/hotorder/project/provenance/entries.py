"""Holding each function's entries to the calls that the target makes.

The optimizer deletes a pure call whose result is dead, and sinks or hoists one out of a loop. The
call keeps its location, so only the caller's fitted counts show that it now runs less often. And
where the reference inlined a function, what is left of it may not tell how often it was entered.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from hotorder.core.cfg import Function, Module
from hotorder.core.pairing import inlined
from hotorder.core.profile import Profile, Profiles, Scope
from hotorder.project.provenance.solver import Solver

SLACK = 0.8
"""A function keeps its counts while its entries and its calls agree within this factor."""


def agreeing_with_calls(
    reference: Module, profiles: Profiles, target: Module, projected: Profiles, solver: Solver
) -> Profiles:
    """Correct each function, callers first. Functions that call each other are scaled together."""
    import networkx as nx

    if any(profile.scope is Scope.CALL for profile in profiles.values()):
        return projected
    ran = [function for name, function in reference.items() if any(profiles[name].blocks)]
    outside, hidden = _entries_from_outside(reference, profiles), inlined(ran)
    calls = {name: [*_calls(target[name], p, target)] for name, p in projected.items()}
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(projected)
    graph.add_edges_from((f, callee) for f in calls for callee, _ in calls[f] if callee in calls)

    cycles, result, called = nx.condensation(graph), dict(projected), defaultdict[str, float](float)
    for cycle in nx.topological_sort(cycles):
        members = cycles.nodes[cycle]["members"]
        names = sorted(members)
        inner = sum(count for name in names for callee, count in calls[name] if callee in members)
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
            for callee, count in _calls(target[name], result[name], target):
                called[callee] += count
    return result


def _entries_from_outside(module: Module, profiles: Profiles) -> Counter[str]:
    """How often each source function was entered through a pointer, or by code that we lack."""
    entries = Counter[str]()
    for name, function in module.items():
        entries[function.source.name] += round(profiles[name].blocks[0])
        for callee, count in _calls(function, profiles[name], module):
            entries[module[callee].source.name] -= round(count)
    return entries


def _calls(function: Function, profile: Profile, module: Module) -> Iterator[tuple[str, float]]:
    for body, count in zip(function.origins, profile.blocks, strict=False):
        for operation, _ in body if count else ():
            if operation[0] == "@" and operation[1:] in module:
                yield operation[1:], count
