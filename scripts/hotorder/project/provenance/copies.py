"""Where the copies of each source instruction lie in one compiled function."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from hotorder.core.cfg import Function, Source
from hotorder.core.dominators import DominatorTree
from hotorder.core.loops import Loop
from hotorder.project.provenance.nest import Nest
from hotorder.project.provenance.places import MERGED, Atlas, Frame, Place, Site, kind_of

LONGEST_LANDING = 8
MOST_COMPARED = 6

type Key = tuple[Place, str]
"""A place and the kind of instruction there, or a line and `case CONSTANT`."""
type Blocks = dict[int, float]
"""How often a source instruction runs each time that each of these blocks does."""


class LocatedCall(NamedTuple):
    """A call of one of the module's functions, or an indirect one, which has no callee."""

    place: Place
    callee: Source | None
    symbol: str
    block: int
    position: int


class Copies:
    def __init__(self, function: Function, atlas: Atlas, module: Mapping[str, Function]) -> None:
        self.function, self.atlas, self.nest = function, atlas, Nest(function, atlas)
        self.root = atlas.frame(atlas.source(function.source))
        self.frames: dict[Frame, dict[Key, Blocks]] = defaultdict(lambda: defaultdict(dict))
        self.branches: dict[int, Site] = {}
        self.invokes: dict[int, Site] = {}
        self._places: list[set[Place]] = [set() for _ in function.blocks]
        self._add_instructions()
        self._add_cases()
        self.inlined: dict[Frame, list[Frame]] = defaultdict(list)
        for frame in dict.fromkeys(outer for inner in self.frames for outer in inner.outwards()):
            if frame.caller:
                self.inlined[frame.caller].append(frame)
        self.calls: dict[Frame, list[LocatedCall]] = defaultdict(list)
        self.callees: set[Source | None] = set()
        self.stray_callees: set[Source | None] = set()
        """Those that it calls from a place where the other build has no call."""
        self._add_calls(module)
        exits = (block for blocks in self.nest.exits.values() for block in blocks)
        self.loop_tests = set(map(self.branches.get, exits))

    def under(self, frame: Frame) -> Iterator[Frame]:
        """A frame and all that were inlined into it."""
        yield frame
        for inner in self.inlined.get(frame, ()):
            yield from self.under(inner)

    def column(self, block: int) -> tuple[Frame | None, int, int]:
        """Where a block's terminator is in the source, whatever its discriminator."""
        origin = self.function.origins[block][-1][1]
        site = self.atlas[origin]
        return site[0] if site else None, origin.line, origin.column

    def unrolled(self, block: int) -> int:
        """Of how many copies full unrolling made a block's terminator one."""
        loop = self.nest.forest.innermost[block]
        around = self.nest.inherited[loop] * self.nest.factor(block)
        return max(self.function.origins[block][-1][1].factor // around, 1)

    def landing(self, block: int) -> set[Place]:
        """The places that control passes from `block` on, until it next chooses."""
        return set().union(*(self._places[b] for b in self._run_from(block)))

    def _run_from(self, block: int) -> list[int]:
        run, successors = [block], self.function.successors
        while len(run) < LONGEST_LANDING and len(successors[run[-1]]) == 1:
            run += successors[run[-1]]
        return run

    def leaves_loop(self, block: int) -> list[bool]:
        """For each successor."""
        depth = self.nest.forest.depth
        return [depth(v) < depth(block) for v in self.function.successors[block]]

    def depth(self, frame: Frame, blocks: Blocks) -> int:
        """How many of the frame's own loops lie around the deepest of `blocks`."""
        return max(map(self.nest.forest.depth, blocks)) - self._frame_depths[frame]

    def repeats(self, blocks: Blocks) -> bool:
        """Whether control may pass two of `blocks` in one trip of a loop that is not unrolled."""
        if not 1 < len(blocks) <= MOST_COMPARED or max(blocks.values()) > 1:
            return False
        loops, dominates = self.nest.forest.innermost, self.dominators.dominates
        return any(
            dominates(a, b)
            or b in self._run_from(a)
            or any(b in self._run_from(v) for v in self.function.successors[a])
            for a, b in permutations(blocks, 2)
            if loops[a] is loops[b] and self.nest.factor(a) == 1
        )

    def starts_versions(self, block: int) -> bool:
        """Whether a branch chooses between versions of the same code, as after unswitching.

        Both successors then lead to copies of one branch, or the choice has no location.
        """
        graph, tree = self.function, self.dominators
        sides = [v for v in graph.successors[block] if len(graph.predecessors[v]) == 1]
        if block not in self.branches or len(sides) != 2:
            return block not in self.branches
        small, large = sorted(sides, key=tree.size.__getitem__)  # which keeps this near linear
        sites = filter(None, map(self.branches.get, tree.under(small)))
        copies = (b for frame, place in sites for b in self.frames[frame][place, "branch"])
        return any(tree.dominates(large, other) for other in copies)

    def checks_remainder(self, blocks: Blocks) -> bool:
        """Whether these copies of a branch include loop-unroll's test for a remainder.

        That borrows the location of the branch that ends the unrolled loop's header.
        """
        nest = self.nest
        loops = {nest.forest.innermost[block] for block in blocks}
        return len(loops) > 1 and any(
            x and x.header in blocks and nest.factors.get(x, 1) > 1 for x in loops
        )

    def misses_main_loop(self, blocks: Blocks) -> bool:
        """Whether some of `blocks` are in a remainder loop, and none in its main loop."""
        loops = {self.nest.forest.innermost[block] for block in blocks} if self._mains else set()
        return any(self._mains[loop] not in loops for loop in loops & self._mains.keys())

    @cached_property
    def dominators(self) -> DominatorTree:
        return DominatorTree(self.function)

    @cached_property
    def compared(self) -> dict[tuple[Frame, str, int | None], list[tuple[Place, int]]]:
        """The place and line of each branch, by its frame, relation and bound."""
        found = defaultdict(list)
        for block, (relation, bound, _) in self.function.comparisons.items():
            if site := self.branches.get(block):
                found[site[0], relation, bound].append((site[1], self.column(block)[1]))
        return found

    @cached_property
    def staged(self) -> set[tuple[Frame | None, int, int]]:
        """The columns of the loops that were unrolled or vectorized."""
        nest = self.nest
        loops = [loop for loop, factor in nest.factors.items() if factor > 1]
        loops += [x for loop in loops if nest.stages[loop].vector for x in nest.remainders(loop)]
        columns = {self.column(nest.exits[loop][0]) for loop in loops}
        return {column for column in columns if column[0]}

    @cached_property
    def _mains(self) -> dict[Loop | None, Loop]:
        """The main loop of each remainder, told by the stores and values that both hold."""
        factors, innermost = self.nest.factors, self.nest.forest.innermost
        families = {
            frozenset(factors.keys() & map(innermost.__getitem__, blocks))
            for keys in (self.frames.values() if max(factors.values(), default=1) > 1 else ())
            for (_, kind), blocks in keys.items()
            if kind in ("store", "value") and len(blocks) > 1
        }
        mains: dict[Loop | None, Loop] = {}
        for family in sorted(sorted(loop.header for loop in family) for family in families):
            for version in self.nest.versions([*filter(None, map(innermost.__getitem__, family))]):
                for loop in version:
                    mains[loop] = max(mains.get(loop, loop), *version, key=factors.__getitem__)
        return mains

    @cached_property
    def _frame_depths(self) -> dict[Frame, int]:
        return {
            frame: min(map(self.nest.forest.depth, set().union(*keys.values())))
            for frame, keys in self.frames.items()
        }

    def _add_instructions(self) -> None:
        nest, atlas, frames = self.nest, self.atlas, self.frames
        least = {nest.exits[loop][0]: factor for loop, factor in nest.factors.items()}
        unrolled: dict[tuple[Site, str, int, Loop | None], Blocks] = defaultdict(dict)
        for block, body in enumerate(self.function.origins):
            loop, (last, end) = nest.forest.innermost[block], body[-1]
            if (
                kind_of(last) == "call"
                and len(self.function.successors[block]) == 2
                and (site := atlas[end])
            ):
                self.invokes[block] = site
            for (operation, origin), times in Counter(body).items():
                if not ((kind := kind_of(operation)) and (site := atlas[origin])):
                    continue
                frame, place = site
                if kind != "jump":
                    self._places[block].add(place)
                if kind == "branch":
                    self.branches[block] = site
                factor = max(origin.factor // nest.inherited[loop], least.get(block, 1))
                if not atlas.has_factors:
                    factor = max(factor, times, nest.factor(block))
                if kind == "call":
                    blocks = frames[frame][place, kind]
                    blocks[block] = blocks.get(block, 0) + times
                elif factor == 1:
                    frames[frame][place, kind][block] = 1
                else:
                    unrolled[site, kind, factor, loop][block] = min(times, factor)
        # However many copies of an unrolled instruction were merged, they stand for `factor` runs.
        for ((frame, place), kind, factor, _), blocks in unrolled.items():
            for block, left in blocks.items():
                frames[frame][place, kind][block] = max(left, factor / len(blocks))

    def _add_calls(self, module: Mapping[str, Function]) -> None:
        for block, body in enumerate(self.function.origins):
            for position, (operation, origin) in enumerate(body):
                called = module.get(operation[1:]) if operation[0] == "@" else None
                if called or operation == "call":
                    callee = self.atlas.source(called.source) if called else None
                    self.callees.add(callee)
                    if site := self.atlas[origin]:
                        call = LocatedCall(site[1], callee, operation[1:], block, position)
                        self.calls[site[0]].append(call)
                    if not site or MERGED in site[0].outwards() or self.atlas.is_new(origin):
                        self.stray_callees.add(callee)

    def _add_cases(self) -> None:
        """A switch may have been a chain of tests, on a wider type: line and low bits remain."""
        function = self.function
        for block, (frame, _) in self.branches.items():
            line = function.origins[block][-1][1].line
            for constant, successor in function.cases[block].items():
                if len(function.predecessors[successor]) == 1:
                    self.frames[frame][line, f"case {constant % 2**16}"][successor] = 1
