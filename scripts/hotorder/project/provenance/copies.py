"""Where the copies of each source instruction lie in one compiled function.

Inlining, unrolling, unswitching and jump threading copy instructions, and each copy keeps its debug
location. Projection indexes every function of the profiled build (the reference) and of the other
build (the target) by those locations, and then compares the two indexes. For example:

    for (i = 0; i < n; i++)    at O0 the store is in     {for.body: 1}
        a[i] = 0;              once vectorized, it is in {vector.body: 8, for.body: 1}

The numbers are *factors*: how many runs of the source instruction one run of the block stands for.
An *inline context* is one copy of a function's body, inlined or not. An instruction's *kind* is
`call`, `store`, `copy` (memcpy), `branch` (conditional, or a switch), `jump`, or `value` for any
other computation. Unrolling and vectorizing leave a *main loop*, which makes several trips at a
time, and *remainder loops* for the trips left over.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from hotorder.core.cfg import Function, Module, Source
from hotorder.core.dominators import DominatorTree
from hotorder.core.loops import Loop
from hotorder.core.sharing import once
from hotorder.project.provenance.locations import (
    UNKNOWN_CALLER,
    InlineContext,
    InlinedLocation,
    LocationId,
    LocationTable,
    kind_of,
    terminator,
)
from hotorder.project.provenance.loop_nest import LoopNest

LONGEST_STRAIGHT_LINE = 8
"""How many blocks we follow through unconditional jumps. It also ends a walk round a cycle."""

type SourceInstruction = tuple[LocationId, str]
"""A source location and a kind. For a case of a switch, it is a line and `case CONSTANT`, which
no other instruction has for a kind, so the two sorts of number cannot be confused."""
type BlockFactors = dict[int, float]
"""The blocks that hold copies of one source instruction, each with its factor."""
type InstructionIndex = dict[InlineContext, dict[SourceInstruction, BlockFactors]]


class LocatedCall(NamedTuple):
    """A call of one of the module's functions, or an indirect call, whose `callee` is None."""

    location: LocationId
    callee: Source | None
    symbol: str
    block: int
    position: int
    """Its index among the instructions of the block."""


class CopyIndex:
    """One function of either build, indexed by inline context and source location."""

    def __init__(self, function: Function, locations: LocationTable, module: Module) -> None:
        self.function, self.locations = function, locations
        self.nest = LoopNest(function, locations)
        self.root = locations.inline_context(locations.source(function.source))
        """The inline context of the function's own code."""
        self.instructions: InstructionIndex = defaultdict(lambda: defaultdict(dict))
        self.branches: dict[int, InlinedLocation] = {}
        """Where each block's conditional branch or switch came from, if it has a location."""
        self.invokes: dict[int, InlinedLocation] = {}
        """The same for each block that ends in an invoke, to look up how often that unwound."""
        self._locations_in: list[set[LocationId]] = [set() for _ in function.blocks]
        self._add_instructions()
        self._add_cases()
        self.inlined: dict[InlineContext, list[InlineContext]] = defaultdict(list)
        """For each inline context, those that were inlined directly into it."""
        for inline in dict.fromkeys(x for inner in self.instructions for x in inner.outwards()):
            if inline.caller:
                self.inlined[inline.caller].append(inline)
        self.calls: dict[InlineContext, list[LocatedCall]] = defaultdict(list)
        self.callees: set[Source | None] = set()
        self.unlocated_callees: set[Source | None] = set()
        """The callees of calls that cannot be traced to one call of the source, since they have no
        location or one that merging gave them."""
        self._add_calls(module)
        exits = (block for blocks in self.nest.exits.values() for block in blocks)
        self.exit_tests = set(map(self.branches.get, exits))
        """The locations of all branches that leave a loop."""

    def under(self, inline: InlineContext) -> Iterator[InlineContext]:
        """An inline context and all that were inlined into it, directly or not."""
        yield inline
        for inner in self.inlined.get(inline, ()):
            yield from self.under(inner)

    def position(self, block: int) -> tuple[InlineContext | None, int, int]:
        """The inline context, line and column of a block's terminator, without discriminator."""
        origin = terminator(self.function, block)
        where = self.locations[origin]
        return where.inline if where else None, origin.line, origin.column

    def straight_line(self, block: int) -> list[int]:
        """A block and those that control must pass after it, up to the next branch."""
        line, successors = [block], self.function.successors
        while len(line) < LONGEST_STRAIGHT_LINE and len(successors[line[-1]]) == 1:
            line += successors[line[-1]]
        return line

    def locations_ahead(self, block: int) -> set[LocationId]:
        """The source locations of the code from `block` up to the next branch."""
        return set().union(*(self._locations_in[b] for b in self.straight_line(block)))

    @cached_property
    def dominators(self) -> DominatorTree:
        return once(DominatorTree, self.function)

    @cached_property
    def base_depths(self) -> dict[InlineContext, int]:
        """The loop depth of each inline context's shallowest block: its callers' loops."""
        return {
            inline: min(map(self.nest.forest.depth, set().union(*instructions.values())))
            for inline, instructions in self.instructions.items()
        }

    @cached_property
    def compared(self) -> dict[tuple[InlineContext, str, int | None], list[tuple[LocationId, int]]]:
        """The location and line of each branch on a comparison, by what it compares.

        `x < 10` has the relation `<` and the bound 10, and `x < y` the bound None. This finds the
        original of a branch that lost its own location.
        """
        found = defaultdict(list)
        for block, (relation, bound, _) in self.function.comparisons.items():
            if where := self.branches.get(block):
                line = terminator(self.function, block).line
                found[where.inline, relation, bound].append((where.location, line))
        return found

    @cached_property
    def widened_loops(self) -> set[tuple[InlineContext | None, int, int]]:
        """The `position` of the exit test of each unrolled, vector or vector remainder loop.

        The checks that a pass puts around such a loop borrow that position. A vector loop gets a
        new exit test, and only its remainder still has the source's, so that is listed too.
        """
        nest = self.nest
        loops = [loop for loop, factor in nest.factors.items() if factor > 1]
        loops += [x for loop in loops if nest.forms[loop].vector for x in nest.remainders(loop)]
        positions = (self.position(nest.exits[loop][0]) for loop in loops)
        return {(inline, line, column) for inline, line, column in positions if inline}

    @cached_property
    def main_loops(self) -> dict[Loop | None, Loop]:
        """The main loop of each remainder loop. A main loop that has one maps to itself.

        Loops that hold copies of the same store or value are taken to come from one source loop.
        Unswitching may have put several of them side by side, so `versions` first groups those
        that run one after the other. In each group the main loop has the largest factor.
        """
        factors, innermost = self.nest.factors, self.nest.forest.innermost
        if max(factors.values(), default=1) == 1:
            return {}
        families = {
            frozenset(factors.keys() & map(innermost.__getitem__, blocks))
            for instructions in self.instructions.values()
            for (_, kind), blocks in instructions.items()
            if kind in ("store", "value") and len(blocks) > 1
        }
        mains: dict[Loop | None, Loop] = {}
        for headers in sorted(sorted(loop.header for loop in family) for family in families):
            for version in self.nest.versions([*filter(None, map(innermost.__getitem__, headers))]):
                for loop in version:
                    mains[loop] = max(mains.get(loop, loop), *version, key=factors.__getitem__)
        return mains

    def _add_instructions(self) -> None:
        """Enter each instruction that has a location, with how many runs each copy stands for."""
        nest, instructions = self.nest, self.instructions
        # The exit test that loop-vectorize writes records no factor, so its block takes the loop's.
        least = {nest.exits[loop][0]: factor for loop, factor in nest.factors.items()}
        unrolled: dict[tuple[InlinedLocation, str, int, Loop | None], BlockFactors]
        unrolled = defaultdict(dict)
        for block, body in enumerate(self.function.origins):
            loop, (last, end) = nest.forest.innermost[block], body[-1]
            is_invoke = kind_of(last) == "call" and len(self.function.successors[block]) == 2
            if is_invoke and (where := self.locations[end]):
                self.invokes[block] = where
            for (operation, origin), times in Counter(body).items():
                if not ((kind := kind_of(operation)) and (where := self.locations[origin])):
                    continue
                inline, location = where
                if kind != "jump":  # passes add jumps freely, with any location at hand
                    self._locations_in[block].add(location)
                if kind == "branch":
                    self.branches[block] = where
                # LLVM records in a location how often it was duplicated. Part of that may come from
                # unrolling an outer loop, which copied this loop whole and did not widen its trips.
                factor = max(origin.factor // nest.inherited[loop], least.get(block, 1))
                # Plain -g records no duplication, so repeats in a block are all that shows of it.
                if not self.locations.has_factors:
                    factor = max(factor, times, nest.factor(block))
                if kind == "call":  # unrolling keeps each copy of a call, so we count them
                    blocks = instructions[inline][location, kind]
                    blocks[block] = blocks.get(block, 0) + times
                elif factor == 1:  # several instructions at one location are one expression
                    instructions[inline][location, kind][block] = 1
                else:
                    unrolled[where, kind, factor, loop][block] = min(times, factor)
        # The four copies of `i++` in a loop unrolled by 4 fold into one `i += 4`. So each block
        # of the loop stands for at least an even part of `factor` runs, however few it has left.
        for ((inline, location), kind, factor, _), blocks in unrolled.items():
            for block, times_left in blocks.items():
                instructions[inline][location, kind][block] = max(times_left, factor / len(blocks))

    def _add_calls(self, module: Module) -> None:
        locations = self.locations
        for block, body in enumerate(self.function.origins):
            for position, (operation, origin) in enumerate(body):
                called = module.get(operation[1:]) if operation[0] == "@" else None
                if called or operation == "call":
                    callee = locations.source(called.source) if called else None
                    self.callees.add(callee)
                    if where := locations[origin]:
                        call = LocatedCall(where.location, callee, operation[1:], block, position)
                        self.calls[where.inline].append(call)
                    located = where and UNKNOWN_CALLER not in where.inline.outwards()
                    if not located or locations.is_new(origin):
                        self.unlocated_callees.add(callee)

    def _add_cases(self) -> None:
        """Enter "the value was equal to this constant" as an instruction of the block it leads to.

        simplifycfg turns `if (c == 1 || c == 70 || c == 900)` into one `switch`. The tests no
        longer have a column each, and the type of the value may change. So a case is named by its
        line and the low 16 bits of its constant, which are the same in any type of at least that
        width. It is left out if its block has other predecessors.
        """
        function = self.function
        for block, (inline, _) in self.branches.items():
            line = terminator(function, block).line
            for constant, successor in function.cases[block].items():
                if len(function.predecessors[successor]) == 1:
                    self.instructions[inline][line, f"case {constant % 2**16}"][successor] = 1
