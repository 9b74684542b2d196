"""The call graph and its counts, for the profiler, projection, refresh and prediction alike.

A call graph is a mapping from each function to its call sites, or to their callees. A callee that
is not among its keys, such as a function of the C library, is no node of it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from hotorder.core.cfg import CallSite, Function, Origin
from hotorder.core.profile import Profile
from hotorder.core.sharing import once


def call_sites(bodies: Iterable[Iterable[str]]) -> list[CallSite]:
    """The direct calls among the operations of each block, which are written `@callee`.

    >>> call_sites([["load", "br"], ["call", "@puts", "ret"]])
    [CallSite(block=1, position=1, callee='puts')]
    """
    return [
        CallSite(block, position, operation[1:])
        for block, body in enumerate(bodies)
        for position, operation in enumerate(body)
        if operation[0] == "@"
    ]


def direct_calls(function: Function) -> list[CallSite]:
    """Those of a function that was read with its origins."""
    return call_sites((operation for operation, _ in body) for body in function.origins)


def call_counts(sites: Iterable[CallSite], profile: Profile) -> dict[str, float]:
    """How often a function that has this profile calls each callee."""
    counts: dict[str, float] = defaultdict(int)
    for site in sites:
        counts[site.callee] += profile.blocks[site.block]
    return counts


def callers[Caller: Hashable](
    graph: Mapping[Caller, Iterable[CallSite]],
) -> dict[str, list[tuple[Caller, CallSite]]]:
    """The sites that call each callee, each with the function that holds it."""
    found = defaultdict(list)
    for caller, sites in graph.items():
        for site in sites:
            found[site.callee].append((caller, site))
    return found


def callees_first[Caller: Hashable](callees: Mapping[Caller, Iterable[Caller]]) -> list[Caller]:
    """A postorder. The search starts at each key in turn, which decides where cycles are cut.

    >>> callees_first({"main": ["parse", "puts"], "lex": [], "parse": ["lex", "parse"]})
    ['lex', 'parse', 'main']
    """
    import networkx as nx

    return list(nx.dfs_postorder_nodes(_digraph(callees)))


def components_callers_first(callees: Mapping[str, Iterable[str]]) -> list[list[str]]:
    """The strongly connected components in topological order.

    >>> components_callers_first({"odd": ["even"], "even": ["odd"], "main": ["odd"]})
    [['main'], ['even', 'odd']]
    """
    import networkx as nx

    components = nx.condensation(_digraph(callees))
    return [sorted(components.nodes[n]["members"]) for n in nx.topological_sort(components)]


def inlined(functions: Iterable[Function]) -> set[str]:
    """The names of the source functions that were inlined into these, directly or not."""
    calls = set[Origin]().union(*(once(_inlined_origins, function) for function in functions))
    names = set[str]()
    while calls:
        names |= {origin.function.name for origin in calls}
        calls = {origin.call for origin in calls if origin.call and origin.call.call}
    return names


def _inlined_origins(function: Function) -> set[Origin]:
    return {origin for body in function.origins for _, origin in body if origin.call}


def _digraph[Caller: Hashable](callees: Mapping[Caller, Iterable[Caller]]) -> Any:
    import networkx as nx

    return nx.DiGraph({f: [g for g in called if g in callees] for f, called in callees.items()})
