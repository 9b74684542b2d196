"""The conserved flow that fits soft constraints best, as a linear program on GLOP."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from math import floor, inf
from typing import Any

import numpy as np
from ortools.linear_solver.python.model_builder_helper import (
    ModelBuilderHelper,
    ModelSolverHelper,
    SolveStatus,
)

from hotorder.core.cfg import Edge, Graph
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.core.sharing import once
from hotorder.flow.constraints import SoftConstraint
from hotorder.flow.islands import join_islands
from hotorder.flow.repair import repair

MOST_BLOCKS = 20_000
"""The simplex method is not linear, so larger graphs are left to `repair`."""
OUTLIER = 0.2
"""A constraint that misses by more than this share of its total is taken to be false."""
ISLAND_ROUNDS = 4
FORBIDDEN = 1e12
"""The weight of a row that no constraint may overrule."""
LARGEST = 2**22
"""GLOP's tolerances are absolute, so larger totals are solved in larger units."""
GLOP = "change_status_to_imprecise:false use_dual_simplex:true"
PRESOLVED = 2000
"""From so many variables on, presolving pays. It keeps a switch of many cases near linear."""
MOST_SHARED = 4000
"""So many fits are kept for other projectors and references, which often state the same rows."""

log = logging.getLogger(__name__)


type LinearSum = tuple[tuple[int, float], ...]
type Equation = tuple[LinearSum, float]
"""A sum over the variables, and its total."""
type Penalties = tuple[float, float]
"""Of a unit too few, and of one too many."""
type Equations = dict[Equation, Penalties]


def fit(graph: Graph, constraints: Sequence[SoftConstraint], parts: int = 1) -> Profile:
    """Minimize the weighted sum of absolute errors, so that a false constraint is outvoted.

    The program is solved again without the constraints that it missed by far, and again while
    some loop runs without being entered.

    Counts are multiples of 1 / `parts`. With a power of two they are conserved exactly.

    >>> diamond = Graph("f", ("top", "left", "right", "end"), ((1, 2), (3,), (3,), ()))
    >>> said = [({0: 1}, 10, 2), ({3: 1}, 500, 1), ({1: 1}, 7, 1)]
    >>> fit(diamond, [SoftConstraint(*each) for each in said]).blocks
    [10, 7, 3, 10]
    """
    variable, rows = once(_variables, graph), dict[Equation, Penalties]()
    for terms, total, weight, skew in constraints:
        short, over = rows.get(row := (_merged(terms, variable), total), (0, 0))
        rows[row] = short + weight * (1 - skew), over + weight * (1 + skew)
    if len(graph) > MOST_BLOCKS:
        why = f"has over {MOST_BLOCKS:,} blocks"
    elif profile := once(_best_flow, graph, tuple(rows.items()), parts, most=MOST_SHARED):
        return profile
    else:
        why = "defeats the solver"
    log.warning("%r %s, so only the counts of single blocks are used", graph.name, why)
    return repair(graph, _strongest(constraints), {})


def _best_flow(
    graph: Graph, equations: Iterable[tuple[Equation, Penalties]], parts: int
) -> Profile | None:
    variable, rows = once(_variables, graph), dict(equations)
    if not (values := _solve(graph, variable, rows)):
        return None
    credible = {row: costs for row, costs in rows.items() if _fits(*row, values)}
    if len(credible) < len(rows):
        values = _solve(graph, variable, credible) or values

    for _ in range(ISLAND_ROUNDS):
        if islands := _islands(graph, variable, values):
            values = _solve(graph, variable, credible := credible | islands) or values

    counts = [floor(value * parts + 0.501) for value in values]
    blocks = [counts[variable[block]] for block in range(len(graph))]
    profile = Profile(graph, blocks, {edge: counts[variable[edge]] for edge in graph.edges})
    if profile.is_conserved():
        profile = join_islands(profile)
    else:
        profile = repair(graph, dict(enumerate(blocks)), profile.edges)
    return profile.scaled(1 / parts) if parts > 1 else profile


def _variables(graph: Graph) -> dict[int | Edge, int]:
    """One variable for each chain of blocks and edges that can only run together."""
    variable: dict[int | Edge, int] = {}
    order, size = find_loops(graph).order, 1  # variable 0 is for what cannot be reached
    live = set(order)
    for block in order:
        sources = [u for u in graph.predecessors[block] if u in live]
        if len(sources) == 1:
            variable[block] = variable[sources[0], block]
        else:
            variable[block], size = size, size + 1
        targets = graph.successors[block]
        for target in targets:
            if len(targets) == 1 and not _may_end(graph, block):
                variable[block, target] = variable[block]
            else:
                variable[block, target], size = size, size + 1
    return defaultdict(int, variable)


def _may_end(graph: Graph, block: int) -> bool:
    """Flow into a loop with no exit ends inside it, in a callee that does not return."""
    return block in graph.exits and find_loops(graph).depth(block) > 0


def _merged(terms: Mapping[Any, float], variable: Mapping[int | Edge, int]) -> LinearSum:
    merged: dict[int, float] = {}
    for item, coefficient in terms.items():
        merged[variable[item]] = merged.get(variable[item], 0) + coefficient
    return tuple(merged.items())


def _solve(graph: Graph, variable: Mapping[int | Edge, int], rows: Equations) -> list[float]:
    """The value of each variable, or nothing if rounding errors make the solver go in circles."""
    unit = 2 ** int(max((total for _, total in rows), default=0) / LARGEST).bit_length()
    model: Any = ModelBuilderHelper()  # whose stubs have the wrong types for arrays
    size = max(variable.values()) + 1
    # Variable 0 is for what cannot be reached. After the counts come each row's two misses.
    costs = [1e-7] * size + [cost for pair in rows.values() for cost in pair]
    most = np.full(len(costs), inf)
    most[0] = 0
    model.add_var_array_with_bounds(np.zeros(len(costs)), most, np.zeros(len(costs), bool), "")
    model.set_objective_coefficients(range(len(costs)), costs)

    def add_row(terms: Iterable[tuple[int, float]], least: float, most: float) -> None:
        row = model.add_linear_constraint()
        model.set_constraint_lower_bound(row, least)
        model.set_constraint_upper_bound(row, most)
        for number, coefficient in terms:
            model.add_term_to_constraint(row, number, coefficient)

    for block in range(len(graph)):
        entering = {(u, block): -1 for u in graph.predecessors[block]}
        leaving = {(block, v): -1 for v in graph.successors[block]}
        for edges, spare in ((entering, 0), (leaving, inf if _may_end(graph, block) else 0)):
            if len(edges) > 1 or (edges and spare):
                add_row(_merged({block: 1, **edges}, variable), 0, spare)
    for miss, (terms, total) in zip(count(size, 2), rows):
        add_row([*terms, (miss, 1), (miss + 1, -1)], total / unit, total / unit)

    solver, steps = ModelSolverHelper("glop"), 1000 + 10 * model.num_variables()
    options = f"max_number_of_iterations:{steps} use_preprocessing:{str(size > PRESOLVED).lower()}"
    solver.set_solver_specific_parameters(f"{GLOP} {options}")
    solver.solve(model)
    if solver.status() != SolveStatus.OPTIMAL:
        return []
    return [max(value, 0) * unit for value in solver.variable_values().tolist()[:size]]


def _islands(graph: Graph, variable: Mapping[int | Edge, int], values: list[float]) -> Equations:
    """Flow may circle in a loop that it never enters. These rows tie it to the entry edges."""
    rows: Equations = {}
    forest = find_loops(graph)
    irreducible = forest.irreducible(graph)
    for loop in (loop for loop in forest.loops if loop not in irreducible):
        sources = (u for u in graph.predecessors[loop.header] if u not in loop.latches)
        entries = [(u, loop.header) for u in sources]
        trips = values[variable[loop.header]]
        if trips > 0.5 and sum(values[variable[edge]] for edge in entries) < 0.5:
            terms: dict[Any, float] = {loop.header: 1 / trips, **dict.fromkeys(entries, -1)}
            rows[_merged(terms, variable), 0] = 0, FORBIDDEN
    return rows


def _fits(terms: LinearSum, total: float, values: list[float]) -> bool:
    reached = sum(coefficient * values[number] for number, coefficient in terms)
    return not total or abs(reached - total) <= OUTLIER * total


def _strongest(constraints: Iterable[SoftConstraint]) -> dict[int, float]:
    """For each block, the count with the most weight among constraints on that block alone."""
    votes: dict[tuple[int, float], float] = defaultdict(float)
    for terms, total, weight, _ in constraints:
        (item, coefficient), *others = terms.items()
        if isinstance(item, int) and not others:
            votes[item, total / coefficient] += weight
    return dict(sorted(votes, key=votes.__getitem__))
