"""What the optimizer did to the loops of one function, as far as the finished IR shows it.

To carry counts between two builds we must know, for each loop of either, how many trips of the
source loop one of its trips makes. A *trip* is one run of the body, and that number is the loop's
*factor*. One source loop may have become several:

    for (i = 0; i < n; i++) body(i);

    for (; i + 8 <= n; i += 8) body(i..i+7);    the *main loop*, of factor 8
    for (; i < n; i++) body(i);                 its *remainder loop*, of factor 1

loop-vectorize and loop-unroll both do that. Unswitching may also have copied the whole, once for
each value of an invariant condition. Each such copy, with its remainders, is a *version*.

With -fdebug-info-for-profiling both passes multiply a duplication factor into the debug locations
of the loop's instructions. That is the *recorded factor*, `Origin.factor`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hotorder.core.cfg import Edge, Function, Origin, Stride
from hotorder.core.loops import Loop, find_loops
from hotorder.project.provenance.locations import LocationTable, terminator

NEARBY = 8
"""How many blocks we search from a loop for its remainder, or from a check for the loop's guard."""
_LOOP_CONTROL = ("branch", "br", "icmp", "phi")
"""The operations that unrolling need not repeat for each copy of the body."""


class LoopForm(NamedTuple):
    """How a loop was transformed. Of one version's loops, the greater form takes trips first."""

    vector: bool
    factor: int
    needs_epilogue: bool = False
    """Whether this vector loop always leaves the last trip to a scalar loop. loop-vectorize
    requires that where a wide load with gaps, as of `a[2 * i]`, could read past the end."""


class LoopNest:
    """The loops of a function, and the form of each that has an exiting block of its own."""

    def __init__(self, function: Function, locations: LocationTable) -> None:
        self._function, self._has_factors = function, locations.has_factors
        self.forest = forest = find_loops(function)
        self.exits: dict[Loop, list[int]] = {}
        """Each loop's exiting blocks, but for those in its inner loops. The last one comes first,
        and its terminator is taken for the loop's *exit test*."""
        for block in reversed(forest.order):
            loop = forest.innermost[block]
            if loop and not all(forest.holds(loop, v) for v in function.successors[block]):
                self.exits.setdefault(loop, []).append(block)
        self.top_tests = {loop.header for loop in self.exits if self._tests_first(loop)}
        """The headers of loops that are not rotated. They test before the body, so on each entry
        they run once more than it does."""
        self.inherited = self._inherited_factors(locations)
        """The part of each loop's recorded factor that came from unrolling the loops around it."""
        self.forms = {loop: self._form(loop) for loop in self.exits}
        self.factors = {loop: form.factor for loop, form in self.forms.items()}

    def factor(self, block: int) -> int:
        """The factor of the innermost loop around a block, or 1 outside loops."""
        loop = self.forest.innermost[block]
        return self.factors.get(loop, 1) if loop else 1

    def exited_by(self, block: int) -> Loop | None:
        """The innermost loop around `block`, if the block can leave it."""
        loop = self.forest.innermost[block]
        return loop if loop and block in self.exits.get(loop, ()) else None

    def leaves_loop(self, block: int) -> list[bool]:
        """For each successor of a block, whether it is in fewer loops than the block."""
        depth = self.forest.depth
        return [depth(v) < depth(block) for v in self._function.successors[block]]

    def follows_loop(self, block: int) -> bool:
        """Whether a block is at most two edges after a loop, which is where LICM sinks stores."""
        depth, before = self.forest.depth, self._function.predecessors
        return any(depth(u) > depth(block) for b in before[block] for u in (b, *before[b]))

    def entries(self, loop: Loop) -> list[Edge]:
        """The edges into the header from outside the loop."""
        sources = self._function.predecessors[loop.header]
        return [(u, loop.header) for u in sources if u not in loop.latches]

    def trips(self, loop: Loop) -> list[Edge]:
        """Edges of which each trip takes one: those into the header, or past a test at the top."""
        header, graph = loop.header, self._function
        if header not in self.top_tests:
            return [(u, header) for u in graph.predecessors[header]]
        return [(header, v) for v in graph.successors[header] if self.forest.holds(loop, v)]

    def remainders(self, loop: Loop) -> list[Loop]:
        """The loops that loop-vectorize left after a vector loop, for the same source loop.

        It marks those `llvm.loop.isvectorized` too, and they have code at the same positions.
        """
        ours = self._positions(loop)
        marked = (other for other in self._following(loop) if self._stride(other).vectorized)
        return [other for other in marked if not ours.isdisjoint(self._positions(other))]

    def versions(self, loops: list[Loop]) -> list[list[Loop]]:
        """Group the copies of one source loop into versions, each a main loop and its remainders.

        A loop joins one that it closely follows, unless their group would then have two loops of
        one form: a remainder never has the form of its main loop.
        """
        version = {loop: [loop] for loop in loops}
        for loop in loops if len({self.forms[loop] for loop in loops}) > 1 else ():
            for other in filter(version.__contains__, self._following(loop)):
                ours, theirs = ({self.forms[x] for x in version[y]} for y in (loop, other))
                if ours.isdisjoint(theirs):
                    both = version[loop] + version[other]
                    version |= dict.fromkeys(both, both)
        return [members for loop, members in version.items() if members[0] is loop]

    def _following(self, loop: Loop) -> Iterator[Loop]:
        """The loops that control reaches soon after `loop` and before any other, nearest first."""
        forest, successors = self.forest, self._function.successors
        front = {v for v in successors[self.exits[loop][0]] if not forest.holds(loop, v)}
        for _ in range(NEARBY):
            for block in sorted(front):
                if (other := forest.innermost[block]) in self.exits and other.header == block:
                    yield other
            outside = (u for u in front if forest.innermost[u] is loop.parent)
            front = {v for u in outside for v in successors[u] if not forest.is_back_edge(u, v)}

    def _positions(self, loop: Loop) -> set[tuple[Origin | None, int, int]]:
        """The inlining call, line and column of each instruction in a loop."""
        bodies = (self._function.origins[block] for block in loop.blocks)
        return {(o.call, o.line, o.column) for body in bodies for _, o in body if o.line}

    def _tests_first(self, loop: Loop) -> bool:
        """Whether the header can leave the loop, and no exiting block ends a trip.

        loop-rotate turns `while (c) body;` into `if (c) do body; while (c);`, whose exiting block
        goes back to the header, either directly or through a latch that holds only a jump.
        """
        successors, bodies = self._function.successors, self._function.origins
        ends = {loop.header, *(latch for latch in loop.latches if len(bodies[latch]) == 1)}
        exits = self.exits[loop]
        return loop.header in exits and all(ends.isdisjoint(successors[block]) for block in exits)

    def _stride(self, loop: Loop) -> Stride:
        return self._function.strides.get(self.exits[loop][0], Stride())

    def _inherited_factors(self, locations: LocationTable) -> dict[Loop | None, int]:
        """Tell a loop that was unrolled from one that was copied when an outer loop was.

            for (k = 0; k < 4; k++)         loop-unroll unrolls this loop,
                for (i = 0; i < n; i++)     so there are 4 of these, each with a recorded factor 4

        Each inner loop still makes one trip at a time. So a factor is inherited if about that many
        sibling loops have their exit test at one location. More than half as many are enough.
        """
        siblings = defaultdict(list)
        for loop, exits in self.exits.items():
            test = terminator(self._function, exits[0])
            siblings[loop.parent, locations[test] or loop].append((loop, test.factor))
        inherited: dict[Loop | None, int] = {None: 1}
        for group in siblings.values():
            loops, factors = zip(*group, strict=True)
            if 2 * factors.count(least := min(factors)) > least:
                inherited |= dict.fromkeys(loops, least)
        for loop in reversed(self.forest.loops):
            inherited[loop] = max(inherited.get(loop, 1), inherited[loop.parent])
        return inherited

    def _form(self, loop: Loop) -> LoopForm:
        """Read a loop's form off its exit test."""
        *body, (_, test) = self._function.origins[self.exits[loop][0]]
        step, vectorized = self._stride(loop)
        unrolled = max(test.factor // self.inherited[loop], 1)
        # loop-vectorize writes a test of its own, `index += 8; if (index == end)`, whose comparison
        # and branch have one location. The step is the factor. A scalar remainder is marked as
        # vectorized too, but keeps the source's test.
        if vectorized and step > unrolled and ("icmp", test) in body:
            return LoopForm(True, step, self._needs_epilogue(loop))
        # loop-unroll records its factor on the exiting branch.
        if self._has_factors or loop.header in self.top_tests:
            return LoopForm(False, unrolled)
        # Plain -g records no factor. Unrolling by 4 then shows only in that most instructions occur
        # 4 times in the loop, and the counter moves by a multiple of 4.
        blocks = (b for b in loop.blocks if self.forest.innermost[b] is loop)
        times = Counter(i for b in blocks for i in self._function.origins[b] if i[1].line)
        repeats = Counter(n for (name, _), n in times.items() if name not in _LOOP_CONTROL)
        usual = max(repeats, key=lambda n: (repeats[n], n), default=1)
        return LoopForm(False, 1 if step % usual else usual)

    def _needs_epilogue(self, loop: Loop) -> bool:
        """Whether a vector loop goes on to its remainder without asking if any trip is left.

        loop-vectorize's `middle.block` usually asks. If it does not, then jumps alone lead from the
        vector loop to `scalar.ph`, where the path that bypasses the vector loop joins.
        """
        graph = self._function
        after = graph.successors[self.exits[loop][0]]
        block = next(v for v in after if not self.forest.holds(loop, v))
        while len(graph.predecessors[block]) == len(graph.successors[block]) == 1:
            [block] = graph.successors[block]
        return len(graph.predecessors[block]) > 1 and any(self.remainders(loop))
