"""Which counts of a refreshed function rest on a measurement, and how high the others may be."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from hotorder.core.cfg import Edge
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.flow.constraints import SoftConstraint
from hotorder.flow.fit import fit
from hotorder.llvm.instrumented import Instrumented, line_of
from hotorder.match.alignment import landings
from hotorder.refresh.moves import Edit

HOT = 99
"""The default of LLVM's `-profile-summary-cutoff-hot`, in percent."""
LEEWAY = 2
"""A count rests on a measurement that is within this factor of it."""
LUKEWARM = 0.1
"""The share of the hot threshold at which guessed counts stop where they can."""
PINNED, CEILING, YIELDING = 1e3, 10, 0.01
"""The weights of a known count and of a ceiling, and what is left of a ratio's that gives way."""


def hot_threshold(counts: Iterable[int]) -> int:
    """As in LLVM's profile summary: the least of the largest counts that make up 99% of all.

    >>> hot_threshold([900, 95, 4, 1])
    95
    """
    falling = sorted(counts, reverse=True)
    total = sum(falling)
    reached = zip(falling, accumulate(falling), strict=True)
    return next((count for count, part in reached if 100 * part >= HOT * total), 0)


class Support(NamedTuple):
    """The old counts that stand behind the blocks and edges of a new function."""

    expected: dict[int | Edge, float]
    """For those that have an original."""
    spare: dict[int | Edge, float]
    """For the others, how often the same source code ran in blocks that are now gone."""

    def most(self, item: int | Edge) -> float:
        return max(self.expected.get(item, 0), self.spare.get(item, 0))

    def known(self, profile: Profile) -> set[int | Edge]:
        """The blocks and edges whose counts are borne out, and those that follow from them."""
        known: set[int | Edge] = {0}
        for item, expected in self.expected.items():
            if expected / LEEWAY <= count_of(profile, item) <= expected * LEEWAY:
                known.add(item)
        known |= {
            item for item, n in self.spare.items() if 0 < count_of(profile, item) <= n * LEEWAY
        }
        return _deduced(profile, known)


class Ceiling(NamedTuple):
    """`items` together may run `most` times, or as often as `others` do if that is more."""

    items: Sequence[int | Edge]
    most: float
    branches: Sequence[int]
    """Those whose ratios give way to it."""
    others: Sequence[Edge] = ()


def loop_ceilings(
    function: Instrumented, support: Support, known: set[int | Edge], hot: int, once: bool
) -> Iterator[Ceiling]:
    """A guessed loop stays below the hot threshold, but with `once` may make a trip an entry."""
    forest, sources, targets = find_loops(function), function.predecessors, function.successors
    for loop in (loop for loop in forest.loops if loop.header not in known):
        # A block that only holds a counter is part of the back edge.
        latches = {
            u if function.tokens[u] or sources[u][1:] else sources[u][0] for u in loop.latches
        }
        exiting = [u for u in loop.blocks if not all(forest.holds(loop, v) for v in targets[u])]
        entering = [(u, loop.header) for u in sources[loop.header] if u not in loop.latches]
        most = max(LUKEWARM * hot, *map(support.most, loop.blocks))
        yield Ceiling(sorted(latches), most, exiting, entering if once else ())


def branch_ceilings(
    edit: Edit, profile: Profile, support: Support, known: set[int | Edge], hot: int
) -> Iterator[Ceiling]:
    """So does new code that the old code around it can do without.

    + if (verbose) dump();
      old_code();
    """
    function, old = edit.new, edit.old
    lines = {token for tokens in old.function.tokens for token in tokens} if old else set()
    for block, ends in enumerate(landings(function)):
        is_new = line_of(function.decisions[block]) not in lines  # not a former `select`
        if is_new and any(end in known and profile.blocks[end] for end in ends):
            for target, end in zip(function.successors[block], ends, strict=True):
                if known.isdisjoint([end, (block, target)]) and not support.most(end):
                    most = LUKEWARM * min(hot, profile.blocks[block])
                    yield Ceiling([(block, target)], most, [block])


def bypasses(function: Instrumented, known: set[int | Edge]) -> set[int]:
    """The blocks that only hold the counter of an edge between two known ones."""
    return {
        target
        for block, ends in enumerate(landings(function))
        for target, end in zip(function.successors[block], ends, strict=True)
        if block in known and end in known and function.predecessors[target] == [block]
    }


def lowered(
    profile: Profile,
    claims: Sequence[SoftConstraint],
    ratios: Mapping[int, Sequence[SoftConstraint]],
    known: set[int | Edge],
    limits: Iterable[Ceiling],
) -> Profile:
    """Fit again until no guess is above its ceiling, or only where the `known` counts force it."""
    graph, limits = profile.graph, list(limits)
    pins = [
        SoftConstraint({b: 1}, profile.blocks[b], PINNED) for b in range(len(graph)) if b in known
    ]
    caps: dict[int, SoftConstraint] = {}
    for _ in range(2 + max((loop.depth for loop in find_loops(graph).loops), default=0)):
        before = dict(caps)
        for number, (items, most, _, others) in enumerate(limits):
            count, other = (sum(count_of(profile, i) for i in each) for each in (items, others))
            if count > max(most, other) + 1 or number in caps:
                # `most` goes by the entry count, as `fit` drops a total that is not reached.
                bound = {0: -most / max(profile.blocks[0], 1)}
                terms = dict.fromkeys(others, -1) if other > most else bound
                caps[number] = SoftConstraint(
                    {**dict.fromkeys(items, 1), **terms}, 0, CEILING, skew=1
                )
        if caps == before:
            break
        yielding = {block for number in caps for block in limits[number].branches}
        shaping = [
            claim._replace(weight=claim.weight * YIELDING) if block in yielding else claim
            for block, its in ratios.items()
            for claim in its
        ]
        profile = fit(graph, [*claims, *shaping, *pins, *caps.values()])
    return profile


def count_of(profile: Profile, item: int | Edge) -> float:
    return profile.blocks[item] if isinstance(item, int) else profile.edges[item]


def _deduced(profile: Profile, known: set[int | Edge]) -> set[int | Edge]:
    """A block's count is the sum over the edges on either side, which gives one unknown away."""
    graph, pending = profile.graph, list(range(len(profile.graph)))
    if len(ends := [block for block in graph.exits if profile.blocks[block]]) == 1:
        known.update(block for block in ends if not graph.successors[block])  # as the entry
    while pending:
        block = pending.pop()
        entering = [(u, block) for u in graph.predecessors[block]]
        leaving = [(block, v) for v in graph.successors[block]]
        for side in filter(None, (entering, leaving)):
            equation: list[int | Edge] = [block, *side]
            unknown = [item for item in equation if item not in known]
            if len(unknown) == 1 or (block in known and not profile.blocks[block]):
                known.update(unknown)
                for item in unknown:
                    pending += [item] if isinstance(item, int) else item
    return known
