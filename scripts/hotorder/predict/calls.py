"""How often each function of a program is called: Wu and Larus's interprocedural propagation."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping

from hotorder.core.calls import callees_first

POINTER = "*"
"""The callee of every indirect call, which passes it on evenly to all whose address is taken."""
RECURSION = 8
"""How many calls of a recursive function one call from outside makes. Predicted probabilities may
say that a recursion never ends, so they are not asked."""


def entry_counts[Callee: Hashable](
    calls: Mapping[Callee, Mapping[Callee | str, float]],
    roots: Collection[Callee],
    address_taken: Collection[Callee],
) -> dict[Callee, float]:
    """`calls` has those that one call of each function makes. Each of the `roots` is called once.

    Cycles are cut where a search from the roots closes them.

    >>> calls = {"main": {"parse": 10, POINTER: 4}, "parse": {"parse": 1.5}, "a": {}, "b": {}}
    >>> entry_counts(calls, ["main"], ["a", "b"])
    {'main': 1.0, 'parse': 80.0, 'a': 2.0, 'b': 2.0}
    """
    graph: dict[Callee | str, Mapping[Callee | str, float]] = {root: calls[root] for root in roots}
    graph.update(calls.items())
    graph[POINTER] = {function: 1 / len(address_taken) for function in address_taken}
    order = callees_first(graph)[::-1]
    place = {function: number for number, function in enumerate(order)}
    recursive = {g for f in calls for g in calls[f] if g != POINTER and place[g] <= place[f]}
    entries = defaultdict[Callee | str, float](float, dict.fromkeys(roots, 1.0))
    for function in order:
        entries[function] *= RECURSION if function in recursive else 1
        for callee, times in graph[function].items():
            if place[callee] > place[function]:
                entries[callee] += entries[function] * times
    return {function: entries[function] for function in calls}
