"""What the optimizer did to the loops of a function."""

from collections import defaultdict
from collections.abc import Iterator

from hotorder.core.cfg import NOWHERE, Edge, Function, Origin
from hotorder.core.loops import Loop, find_loops
from hotorder.project.provenance.places import Atlas

MEMORY = ("load", "store")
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
        self.factors = {loop: self._factor(loop) for loop in self.exits}
        """How many trips of its source loop each trip of a loop makes."""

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
        by_header = {loop.header: loop for loop in loops}
        version = {loop: [loop] for loop in loops}
        for loop in loops if len({self.factors[loop] for loop in loops}) > 1 else ():
            for other in filter(None, map(by_header.get, self._after(loop))):
                ours, theirs = ({self.factors[x] for x in version[y]} for y in (loop, other))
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

    def _factor(self, loop: Loop) -> int:
        """Unrolling notes it on the test. The vectorizer notes it on all but its own counter."""
        *body, (_, test) = self._function.origins[self.exits[loop][0]]
        factor, inherited = test.factor, self.inherited[loop]
        counted = ("icmp", test) in body and not {("add", test), ("add", NOWHERE)}.isdisjoint(body)
        if factor <= inherited and counted:
            factor = min((o.factor for name, o in body if o.line and name in MEMORY), default=1)
        return max(factor // inherited, 1)
