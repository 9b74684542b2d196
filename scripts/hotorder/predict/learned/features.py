"""One row of numbers for each successor of each branch. docs/prediction.md describes them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import log, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import Module
from hotorder.core.loops import Loop
from hotorder.predict import wu_larus
from hotorder.predict.analysis.code import Code, Comparison, integer
from hotorder.predict.analysis.trips import TripEstimate, guessed_trips, induction, proved_trips
from hotorder.predict.analysis.values import Values
from hotorder.predict.learned import conditions, regions
from hotorder.predict.learned.conditions import Conditions, signed_log
from hotorder.predict.learned.effects import COLUMN, Effects

MOST_TRIPS = 1e6
OWN = "instructions loads stores calls".split()


class Branch(NamedTuple):
    """The features that all successors of a block share.

    The field names of this class and the next are stored in each model file, so they must stay.
    """

    ways: int
    """The number of successors."""
    loop_depth: int
    is_header: bool
    every_trip: bool
    """Whether it dominates the latch of its loop, or postdominates the entry if it has none."""
    loop_blocks: float
    loop_exits: int
    loop_is_counted: bool
    loop_trips: float
    is_exact: bool
    """Whether it is the only exit of its loop, and the trip count is known for sure."""
    loop_is_innermost: bool
    dominator_depth: int
    dominated_share: float
    sources: int
    function_blocks: float
    function_loops: int
    returns_pointer: bool
    returns_nothing: bool
    call_sites: float
    called_in_loop: float


class Side(NamedTuple):
    """The features of one successor. The model also gets their lead over the siblings' mean."""

    llvm: float
    wu_larus: float
    prior: float
    """The log odds that a known trip count gives."""
    is_first: bool
    repeats_loop: bool
    loops_left: int
    leaves_by_counter: bool
    enters_loop: bool
    guards_loop: bool
    """Whether the loop that it enters is ended by an operand of this condition."""
    entered_trips: float
    entered_step: float
    postdominates: bool
    is_shared: bool
    joins: float
    joined_by_other: bool
    distance: float
    region_share: float
    returns_at_once: bool
    returns_zero: bool
    returns_one: bool
    returns_failure: bool
    returns_tested: bool
    constants_passed: int
    tested_passed: bool
    tested_used: bool
    tested_stored: bool
    bound_used: bool
    tested_again: bool


class _Count(NamedTuple):
    """The exit test of a counted loop."""

    block: int
    staying: Comparison
    start: str
    step: int
    trips: TripEstimate


_SIDE = [*Side._fields, *regions.NAMES]
NAMES = [
    *Branch._fields,
    *(f"own_{effect}" for effect in OWN),
    *conditions.NAMES,
    *_SIDE,
    *(f"{name}_lead" for name in _SIDE),
]


class Rows(NamedTuple):
    """The features of one function: for each of `branches` in turn, one for each successor."""

    branches: list[int]
    matrix: NDArray[np.float32]


def extract(module: Module, names: Iterable[str]) -> Iterator[tuple[str, Rows]]:
    """The rows of the functions `names`. Their callers and callees are read too."""
    codes = {name: Code(function) for name, function in module.items()}
    values = Values(codes.values())
    effects = Effects(codes.values(), values)
    return ((name, _Function(codes[name], values, effects).rows()) for name in names)


def column(matrix: NDArray[np.float32], name: str) -> NDArray[np.float64]:
    return matrix[:, NAMES.index(name)].astype(float)


def prior(matrix: NDArray[np.float32]) -> NDArray[np.float64]:
    """The log odds of known trip counts. The trees add to these, as they could only approximate."""
    return column(matrix, "prior")


class _Function:
    def __init__(self, code: Code, values: Values, effects: Effects) -> None:
        self._code, self._values, self._effects = code, values, effects
        self._conditions = Conditions(code, values, effects)
        self._wu_larus = wu_larus.probabilities(code)
        self._exits, self._counts = Counter[Loop](), dict[Loop, _Count]()
        self._outer = {loop.parent for loop in code.forest.loops}
        for block in code.branches:
            self._note_exit(block)
        sites = values.calls.get(code.symbol, [])
        self._sites = [caller.forest.depth(site.block) > 0 for caller, site in sites]
        self._in_loop = sum(self._sites) / len(self._sites) if self._sites else 0
        ends = (body[-1] for body in code.function.instructions if body[-1].opcode == "ret")
        self._results = {code.definition(v).type for end in ends for v in end.operands}

    def rows(self) -> Rows:
        code, successors = self._code, self._code.function.successors
        if not code.branches:
            return Rows([], np.zeros((0, len(NAMES)), np.float32))
        common, sides, edges = [], [], []
        for block in code.branches:
            branch = self._branch(block)
            for number, condition in enumerate(self._conditions.of[block]):
                target = successors[block][number]
                edges.append((block, target, code.landing(block, target)))
                common.append([*branch, *self._conditions.features(block, condition)])
                sides.append(self._side(*edges[-1], number, self._conditions.main(condition)))
        effects = self._effects.of(code)
        own = np.log1p(effects[[u for u, *_ in edges]][:, [COLUMN[name] for name in OWN]])
        side = np.hstack([np.array(sides), regions.features(code, effects, edges)])
        degrees = np.array([len(successors[block]) for block in code.branches])
        totals = np.add.reduceat(side, degrees.cumsum() - degrees).repeat(degrees, axis=0)
        lead = side - (totals - side) / (degrees.repeat(degrees)[:, None] - 1)
        branch_part, condition_part = np.hsplit(np.array(common), [len(Branch._fields)])
        # Rounded, so that neither the order of a sum nor a maths library can flip a split.
        matrix = np.hstack([branch_part, own, condition_part, side, lead]).round(3)
        return Rows(code.branches, matrix.astype(np.float32))

    def _note_exit(self, block: int) -> None:
        code, loop = self._code, self._code.forest.innermost[block]
        targets = code.function.successors[block]
        for around in code.forest.around(block):
            if all(code.forest.holds(around, v) for v in targets):
                break
            self._exits[around] += 1
        stays = [code.forest.holds(loop, v) for v in targets] if loop else []
        if loop and sorted(stays) == [False, True]:
            test = self._conditions.main(self._conditions.of[block][stays.index(True)])
            counter = induction(code, test.left)
            if not (counter and counter.step and counter.loop is loop):
                counter = None
            found = proved_trips(code, loop, block)
            if counter and not found.passes:
                found = guessed_trips(code, self._values, test, counter)
            if (counter or found.passes) and (
                loop not in self._counts or found > self._counts[loop].trips
            ):
                start, step = (counter.start, counter.step) if counter else ("const", 0)
                self._counts[loop] = _Count(block, test, start, step, found)

    def _branch(self, block: int) -> Branch:
        code, function, tree = self._code, self._code.function, self._code.dominators
        loop = code.forest.innermost[block]
        count = self._counts.get(loop) if loop else None
        exits = self._exits[loop] if loop else 0
        return Branch(
            ways=len(function.successors[block]),
            loop_depth=code.forest.depth(block),
            is_header=code.is_header(block),
            every_trip=tree.dominates(block, loop.latches[0])
            if loop
            else code.postdominates(block, 0),
            loop_blocks=log(len(loop.blocks)) if loop else 0,
            loop_exits=exits,
            loop_is_counted=count is not None,
            loop_trips=log1p(count.trips.passes) if count else 0,
            is_exact=count is not None
            and count.block == block
            and exits == 1
            and count.trips.certainty > 0.99,
            loop_is_innermost=loop not in self._outer and loop is not None,
            dominator_depth=tree.depth[block],
            dominated_share=tree.size[block] / len(function),
            sources=len(function.predecessors[block]),
            function_blocks=log(len(function)),
            function_loops=len(code.forest.loops),
            returns_pointer="ptr" in self._results,
            returns_nothing=not self._results,
            call_sites=log1p(len(self._sites)),
            called_in_loop=self._in_loop,
        )

    def _side(self, block: int, target: int, landing: int, number: int, test: Comparison) -> Side:
        code, function, forest = self._code, self._code.function, self._code.forest
        loop, tree = forest.innermost[block], code.dominators
        count = self._counts.get(loop) if loop else None
        counted = count.trips if count and count.block == block else None
        left = sum(not forest.holds(around, landing) for around in forest.around(block))
        *_, (end, passed) = code.path(block, target)
        entered = forest.innermost[end] if code.is_header(end) else None
        entered = None if entered and forest.holds(entered, block) else entered
        inner = self._counts.get(entered) if entered else None
        result = regions.returned(code, block, target)
        owned = regions.owns(code, block, target)
        tested = self._conditions.location(test.left)
        stored = (each for each in function.instructions[landing][:50] if each.opcode == "store")
        following = self._conditions.of.get(landing)
        others = [v for v in function.successors[block][:2] if v != target]
        return Side(
            llvm=log(max(function.probabilities[block][number], 1e-4)),
            wu_larus=log(self._wu_larus[block][number]),
            prior=counted.certainty * log(min(counted.passes, MOST_TRIPS))
            if counted and counted.passes and not left
            else 0,
            is_first=number == 0,
            repeats_loop=code.is_header(end) and entered is None,
            loops_left=left,
            leaves_by_counter=counted is not None and left > 0,
            enters_loop=entered is not None,
            guards_loop=inner is not None and self._is_guard(test, inner),
            entered_trips=log1p(inner.trips.passes) if inner else 0,
            entered_step=signed_log(inner.step) if inner else 0,
            postdominates=code.postdominates(landing, block),
            is_shared=not tree.dominates(target, landing) or not owned,
            joins=log(len(function.predecessors[landing])),
            joined_by_other=any(
                tree.dominates(other, source)
                for source in function.predecessors[landing][:8]
                for other in others
            ),
            distance=signed_log(landing - block),
            region_share=owned * tree.size[target] / len(function),
            returns_at_once=result is not None,
            returns_zero=result == "0",
            returns_one=result == "1",
            returns_failure=regions.is_failure(result),
            returns_tested=result is not None and code.plain(result or "0") == test.left,
            constants_passed=sum(integer(value) is not None for value in passed.values()),
            tested_passed=any(code.plain(value) == test.left for value in passed.values()),
            tested_used=owned and code.is_used(test.left, target),
            tested_stored=any(self._conditions.address(s.operands[1]) == tested for s in stored),
            bound_used=owned and test.right[0] == "%" and code.is_used(test.right, target),
            tested_again=following is not None
            and self._conditions.location(following[0].comparisons[0].left) == tested,
        )

    def _is_guard(self, test: Comparison, count: _Count) -> bool:
        code, location = self._code, self._conditions.location
        ends = [code.plain(value) for value in (count.start, count.staying.right)]
        ends += [code.plain(v) for end in ends for v in code.definition(end).operands[:2]]
        tested = {location(v) for v in (test.left, test.right) if v[0] == "%"}
        return not tested.isdisjoint(map(location, ends))
