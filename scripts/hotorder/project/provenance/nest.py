"""What the optimizer did to the loops of a function."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from hotorder.core.cfg import Edge, Function, Origin, Stride
from hotorder.core.loops import Loop, find_loops
from hotorder.project.provenance.places import Atlas
from hotorder.project.provenance.trip_counts import Stage

MEMORY = ("load", "store")
_CONTROL = ("branch", "br", "icmp", "phi")
REACH = 8
"""A loop's remainder is no more blocks away than this."""


class Nest:
    """The loops that have an exit of their own, with their unroll and vector factors."""

    def __init__(self, function: Function, atlas: Atlas) -> None:
        self._function = function
        self.forest = forest = find_loops(function)
        self.exits: dict[Loop, list[int]] = {}
        """The blocks of each loop's own that can leave it, last first."""
        for block in reversed(forest.order):
            loop = forest.innermost[block]
            if loop and not all(forest.holds(loop, v) for v in function.successors[block]):
                self.exits.setdefault(loop, []).append(block)
        self.top_tests = {loop.header for loop in self.exits if self._tests_first(loop)}
        """Headers that test before the body, and so run once more than it does."""
        self.inherited = self._inherited(atlas)
        """The part of each loop's recorded factor that came from unrolling the loops around it."""
        self._recorded = atlas.has_factors
        self.stages = {loop: self._stage(loop) for loop in self.exits}
        self.factors = {loop: stage.factor for loop, stage in self.stages.items()}
        """How many trips of its source loop each trip of a loop makes."""

    def factor(self, block: int) -> int:
        """That of the innermost loop around a block."""
        loop = self.forest.innermost[block]
        return self.factors.get(loop, 1) if loop else 1

    def left_by(self, block: int) -> Loop | None:
        """The loop whose own exit test `block` is, if any."""
        loop = self.forest.innermost[block]
        return loop if loop and block in self.exits.get(loop, ()) else None

    def is_exit_block(self, block: int) -> bool:
        """Whether a block comes right after a loop, which is where LICM sinks stores."""
        depth, before = self.forest.depth, self._function.predecessors
        near = [u for b in before[block] for u in (b, *before[b])]
        return any(depth(u) > depth(block) for u in near)

    def following(self, loop: Loop) -> list[Loop]:
        """The loops that closely follow one, nearest first."""
        loops = ((block, self.forest.innermost[block]) for block in self._after(loop))
        return [x for block, x in loops if x and x.header == block and x in self.exits]

    def remainders(self, loop: Loop) -> list[Loop]:
        """The loops that loop-vectorize left after a vector loop, for the same source loop."""
        ours = self._columns(loop)
        twins = (other for other in self.following(loop) if self._stride(other).vectorized)
        return [other for other in twins if not ours.isdisjoint(self._columns(other))]

    def _columns(self, loop: Loop) -> set[tuple[Origin | None, int, int]]:
        bodies = (self._function.origins[block] for block in loop.blocks)
        return {(o.call, o.line, o.column) for body in bodies for _, o in body if o.line}

    def entries(self, loop: Loop) -> list[Edge]:
        sources = self._function.predecessors[loop.header]
        return [(u, loop.header) for u in sources if u not in loop.latches]

    def trips(self, loop: Loop) -> list[Edge]:
        """The edges that are taken once for each run of the body."""
        header = loop.header
        if header not in self.top_tests:
            return [(u, header) for u in self._function.predecessors[header]]
        return [
            (header, v) for v in self._function.successors[header] if self.forest.holds(loop, v)
        ]

    def versions(self, loops: list[Loop]) -> list[list[Loop]]:
        """Each main loop with its remainders. Unswitching leaves several such side by side."""
        version = {loop: [loop] for loop in loops}
        for loop in loops if len({self.stages[loop] for loop in loops}) > 1 else ():
            for other in filter(version.__contains__, self.following(loop)):
                ours, theirs = ({self.stages[x] for x in version[y]} for y in (loop, other))
                if ours.isdisjoint(theirs):
                    both = version[loop] + version[other]
                    version |= dict.fromkeys(both, both)
        return [members for loop, members in version.items() if members[0] is loop]

    def _after(self, loop: Loop) -> Iterator[int]:
        """The blocks that closely follow a loop, nearest first, up to the next loops."""
        forest, successors = self.forest, self._function.successors
        front = {v for v in successors[self.exits[loop][0]] if not forest.holds(loop, v)}
        for _ in range(REACH):
            yield from sorted(front)
            outside = (u for u in front if forest.innermost[u] is loop.parent)
            front = {v for u in outside for v in successors[u] if not forest.is_back_edge(u, v)}

    def _tests_first(self, loop: Loop) -> bool:
        successors, bodies = self._function.successors, self._function.origins
        ends = {loop.header, *(latch for latch in loop.latches if len(bodies[latch]) == 1)}
        exits = self.exits[loop]
        return loop.header in exits and all(ends.isdisjoint(successors[block]) for block in exits)

    def _stride(self, loop: Loop) -> Stride:
        return self._function.strides.get(self.exits[loop][0], Stride())

    def _test(self, loop: Loop) -> Origin:
        return self._function.origins[self.exits[loop][0]][-1][1]

    def _inherited(self, atlas: Atlas) -> dict[Loop | None, int]:
        """A loop that stands about as often as its factor says was copied, not unrolled."""
        twins = defaultdict(list)
        for loop in self.exits:
            twins[loop.parent, atlas[self._test(loop)] or loop].append(loop)
        inherited: dict[Loop | None, int] = {None: 1}
        for loops in twins.values():
            factors = [self._test(loop).factor for loop in loops]
            if 2 * factors.count(least := min(factors)) > least:
                inherited |= dict.fromkeys(loops, least)
        for loop in reversed(self.forest.loops):
            inherited[loop] = max(inherited.get(loop, 1), inherited[loop.parent])
        return inherited

    def _stage(self, loop: Loop) -> Stage:
        """loop-unroll notes its factor on the test. loop-vectorize writes a test of its own, all at
        the loop's location, on a counter that goes up by its factor."""
        last = self.exits[loop][0]
        *body, (_, test) = self._function.origins[last]
        step, vectorized = self._stride(loop)
        unrolled = max(test.factor // self.inherited[loop], 1)
        if vectorized and step > unrolled and ("icmp", test) in body:
            return Stage(True, step, self._needs_epilogue(loop))
        if self._recorded or loop.header in self.top_tests:
            return Stage(False, unrolled)
        # With plain -g, an unrolled loop shows only in that most instructions stand several times.
        blocks = (b for b in loop.blocks if self.forest.innermost[b] is loop)
        times = Counter(i for b in blocks for i in self._function.origins[b] if i[1].line)
        repeats = Counter(n for (name, _), n in times.items() if name not in _CONTROL)
        usual = max(repeats, key=lambda n: (repeats[n], n), default=1)
        return Stage(False, 1 if step % usual else usual)

    def _needs_epilogue(self, loop: Loop) -> bool:
        """Whether a vector loop goes on to a scalar one without asking if any trip is left."""
        graph = self._function
        [block, *_] = (
            v for v in graph.successors[self.exits[loop][0]] if not self.forest.holds(loop, v)
        )
        while len(graph.predecessors[block]) == len(graph.successors[block]) == 1:
            [block] = graph.successors[block]
        return len(graph.predecessors[block]) > 1 and any(self.remainders(loop))
