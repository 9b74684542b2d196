"""Repair as a minimum-cost flow: the thesis's Algorithms 9 to 13, on OR-Tools."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from hotorder.core.cfg import Edge, Graph, reachable
from hotorder.core.profile import Profile


class Costs(NamedTuple):
    """For each unit by which a count is raised or lowered."""

    up: int
    down: int


# A count is more often too high than too low, as the optimizer splits blocks among their copies.
KNOWN_BLOCK, KNOWN_EDGE, UNKNOWN = Costs(150, 150), Costs(150, 150), Costs(10, 0)
FREE = Costs(0, 0)
TIE_BREAK = 16
"""Costs are multiplied by this, so that a penalty of 1 only chooses among the cheapest flows."""
EVENING_ROUNDS = 2
LARGEST_TOTAL = 2**62


class Arc(NamedTuple):
    """A block or an edge of the CFG, with the count that it starts from."""

    tail: int
    head: int
    start: int
    up: int
    down: int


def cheapest_flow(
    graph: Graph, blocks: Mapping[int, float], edges: Mapping[Edge, float]
) -> Profile:
    """The flow in whole numbers that is cheapest to reach, split evenly where that is free."""
    # Each node's capacities must sum to an int64, so huge counts are solved in larger units.
    total = sum(blocks.values()) + sum(edges.values())
    unit = math.ceil(4 * total * (len(graph) + len(graph.edges)) / LARGEST_TOTAL)
    live = reachable([0], graph.successors.__getitem__)
    size = len(graph)
    outside = 2 * size  # a block is entered at its own number and left at that plus `size`

    def arc(tail: int, head: int, count: float | None, costs: Costs) -> Arc:
        if count is None:
            return Arc(tail, head, 0, *UNKNOWN)
        return Arc(tail, head, int(-(-count // unit)), *costs)

    live_edges = [(u, v) for u, v in graph.edges if u in live]
    arcs = [arc(u + size, v, edges.get((u, v)), KNOWN_EDGE) for u, v in live_edges]
    arcs += [arc(block, block + size, blocks.get(block), KNOWN_BLOCK) for block in sorted(live)]
    arcs += [Arc(block + size, outside, 0, *FREE) for block in sorted(graph.exits)]
    arcs += [Arc(outside, 0, 0, *FREE)]

    choices: dict[int, list[int]] = {}
    for number, (u, v) in enumerate(live_edges):
        if len(graph.successors[u]) > 1 and (u, v) not in edges:
            choices.setdefault(u, []).append(number)
    flows = _solve(arcs, {})
    for _ in range(EVENING_ROUNDS):
        fair = {
            number: -(-sum(flows[n] for n in numbers) // len(numbers))
            for numbers in choices.values()
            for number in numbers
        }
        if all(flows[number] <= share for number, share in fair.items()):
            break
        flows = _solve(arcs, fair)

    counts = dict.fromkeys(graph.edges, 0)
    counts.update((edge, flow * unit) for edge, flow in zip(live_edges, flows, strict=False))
    return Profile.of_edges(graph, flows[-1] * unit, counts)


def _solve(arcs: list[Arc], fair: Mapping[int, int]) -> list[int]:
    """The count of each arc after the cheapest change. Past its `fair` share one costs more."""
    tail, head, count, up, down = np.array(arcs, dtype=np.int64).T
    share = np.zeros_like(count)
    share[list(fair)] = list(fair.values())
    supply = np.zeros(max(tail.max(), head.max()) + 1, dtype=np.int64)
    np.add.at(supply, head, count)
    np.subtract.at(supply, tail, count)

    # Every arc stands three times: to raise it up to its share, to raise it further, to lower it.
    capacity = np.concatenate([share, np.full_like(count, count.sum()), count])
    cost = np.concatenate([up * TIE_BREAK, up * TIE_BREAK + (share > 0), down * TIE_BREAK])
    tails, heads = np.concatenate([tail, tail, head]), np.concatenate([head, head, tail])
    used = capacity > 0
    solver = SimpleMinCostFlow()
    numbers = solver.add_arcs_with_capacity_and_unit_cost(
        tails[used], heads[used], capacity[used], cost[used]
    )
    solver.set_nodes_supplies(np.arange(len(supply)), supply)
    status = solver.solve()
    assert status == solver.OPTIMAL, status
    flow = np.zeros_like(capacity)
    flow[used] = solver.flows(numbers)
    within, beyond, lowered = flow.reshape(3, -1)
    counts: list[int] = (count + within + beyond - lowered).tolist()
    return counts
