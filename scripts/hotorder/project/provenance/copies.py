"""Where the copies of each source instruction lie in one compiled function."""

from collections import Counter, defaultdict
from functools import cached_property

from hotorder.core.cfg import Function
from hotorder.core.loops import Loop
from hotorder.project.provenance.nest import Nest
from hotorder.project.provenance.places import Atlas, Frame, Place, Site, kind_of

LONGEST_LANDING = 8

type Key = tuple[Place, str]
"""A place and the kind of instruction there, or a line and `case CONSTANT`."""
type Blocks = dict[int, float]
"""How often a source instruction runs each time that each of these blocks does."""


class Copies:
    def __init__(self, function: Function, atlas: Atlas) -> None:
        self.function, self.atlas, self.nest = function, atlas, Nest(function, atlas)
        self.root = Frame(atlas.source(function.source))
        self.frames: dict[Frame, dict[Key, Blocks]] = defaultdict(lambda: defaultdict(dict))
        self.branches: dict[int, Site] = {}
        self._places: list[set[Place]] = [set() for _ in function.blocks]
        self._add_instructions()
        self._add_cases()
        exits = (block for blocks in self.nest.exits.values() for block in blocks)
        self.loop_tests = set(map(self.branches.get, exits))

    def landing(self, block: int) -> set[Place]:
        """The places that control passes from `block` on, until it next chooses."""
        successors, places = self.function.successors, set[Place]()
        for _ in range(LONGEST_LANDING):
            places |= self._places[block]
            if len(successors[block]) != 1:
                break
            [block] = successors[block]
        return places

    def leaves_loop(self, block: int) -> list[bool]:
        """For each successor."""
        depth = self.nest.forest.depth
        return [depth(v) < depth(block) for v in self.function.successors[block]]

    def depth(self, frame: Frame, blocks: Blocks) -> int:
        """How many of the frame's own loops lie around the deepest of `blocks`."""
        return max(map(self.nest.forest.depth, blocks)) - self._frame_depths[frame]

    def misses_main_loop(self, blocks: Blocks) -> bool:
        """Whether some of `blocks` are in a remainder loop, and none in its main loop."""
        loops = {self.nest.forest.innermost[block] for block in blocks} if self._mains else set()
        return any(self._mains[loop] not in loops for loop in loops & self._mains.keys())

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
            loop = nest.forest.innermost[block]
            for (operation, origin), times in Counter(body).items():
                if not ((kind := kind_of(operation)) and (site := atlas[origin])):
                    continue
                frame, place = site
                if kind != "jump":
                    self._places[block].add(place)
                if kind == "branch":
                    self.branches[block] = site
                factor = max(origin.factor // nest.inherited[loop], least.get(block, 1))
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

    def _add_cases(self) -> None:
        """A switch may have been a chain of tests, on a wider type: line and low bits remain."""
        function = self.function
        for block, (frame, _) in self.branches.items():
            line = function.origins[block][-1][1].line
            for constant, successor in function.cases[block].items():
                if len(function.predecessors[successor]) == 1:
                    self.frames[frame][line, f"case {constant % 2**16}"][successor] = 1
