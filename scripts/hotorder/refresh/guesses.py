"""Which counts of one refreshed function are guesses, and keeping those from becoming hot.

`carry_function` gives every block a count, including blocks that the old run says nothing of. A
count is *confirmed* if it is close to an old count of the same code, or follows from such counts by
conservation of flow. Any other is *guessed*: it rests on predicted or borrowed probabilities.

A guess can be far too high, since the trip counts of nested loops multiply. clang calls the largest
counts of a profile hot, so such a guess would take that rank from code that was measured. This
module puts ceilings on guessed loops and on optional new code, and solves for the flow again.
`summary` then checks the profile as a whole.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hotorder.core.cfg import Edge
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.flow.constraints import SoftConstraint
from hotorder.flow.fit import fit
from hotorder.llvm.instrumented import Instrumented, line_of
from hotorder.match.alignment import destinations
from hotorder.refresh.counts import edges_in_and_out
from hotorder.refresh.moves import Edit

CONFIRMING_FACTOR = 2
"""An old count confirms a new one that is within this factor of it."""
CEILING_FRACTION = 0.1
"""The fraction of the hot threshold at which guessed counts are capped, to stay well below it."""
CONFIRMED_WEIGHT, CEILING_WEIGHT = 1e3, 10
"""The weights of a confirmed count and of a ceiling when the flow is solved for again. A ceiling
overrules matched counts and branch probabilities, which weigh at most 1, but no confirmed count."""
RELAXED_DISCOUNT = 0.01
"""Multiplies the weight of the probabilities of a branch that has to change to meet a ceiling, so
that the flow is diverted there and not at some other branch."""

type BlocksAndEdges = set[int | Edge]
type BranchRatios = Mapping[int, Sequence[SoftConstraint]]
"""For each block that branches, the constraints that state its probabilities."""


class OldCounts(NamedTuple):
    """The old counts that can confirm the counts of a new function's blocks and edges."""

    expected: dict[int | Edge, float]
    """From the old version of the same function, scaled to the new entry count."""
    moved: dict[int | Edge, float]
    """How often the same source text ran in old blocks that may have moved here. Only some of those
    runs may have come along, so this confirms a lower count too, except 0."""

    def highest(self, item: int | Edge) -> float:
        return max(self.expected.get(item, 0), self.moved.get(item, 0))


class Ceiling(NamedTuple):
    """A bound on the sum of the counts of `items`."""

    items: Sequence[int | Edge]
    limit: float
    branches: Sequence[int]
    """The blocks whose branch probabilities have to change to meet it."""
    loop_entries: Sequence[Edge] = ()
    """If the sum over these edges is higher than `limit`, it is the bound instead."""


def cap_guesses(
    edit: Edit,
    profile: Profile,
    constraints: Sequence[SoftConstraint],
    ratios: BranchRatios,
    old_counts: OldCounts,
    hot: int,
    all_new: bool,
) -> tuple[Profile, BlocksAndEdges]:
    """`profile` with its guesses lowered, and which of its blocks and edges are confirmed.

    `profile` is the solution for `constraints` and `ratios`, and `hot` the old hot threshold. A
    function is `all_new` if none of its blocks matches an old one. Only its loops are capped then,
    and more loosely, since `summary` can scale it down as a whole without changing a probability.
    """
    confirmed = _confirmed(profile, old_counts)
    ceilings = list(_loop_ceilings(edit.new, old_counts, confirmed, hot, all_new))
    if not all_new:
        ceilings += _branch_ceilings(edit, profile, old_counts, confirmed, hot)
    # New code may have replaced the code that the edit deleted, so it may be as hot as that was.
    ceilings = [each._replace(limit=max(each.limit, edit.deleted_count)) for each in ceilings]
    profile = _refit(profile, constraints, ratios, confirmed, ceilings)
    return profile, confirmed if all_new else confirmed | _split_edges(edit.new, confirmed)


def _confirmed(profile: Profile, old_counts: OldCounts) -> BlocksAndEdges:
    """The entry block, all that an old count confirms, and all that follows from those."""
    graph, factor = profile.graph, CONFIRMING_FACTOR
    expected, moved = old_counts.expected.items(), old_counts.moved.items()
    confirmed: BlocksAndEdges = {0}
    confirmed |= {item for item, n in expected if n / factor <= _count(profile, item) <= n * factor}
    confirmed |= {item for item, n in moved if 0 < _count(profile, item) <= n * factor}
    # If all flow leaves by one block, that block runs as often as the entry.
    if len(ends := [block for block in graph.exits if profile.blocks[block]]) == 1:
        confirmed.update(block for block in ends if not graph.successors[block])
    # A block's count is the sum over its incoming edges, and over its outgoing ones. Such an
    # equation settles its last unknown, or all of them if the block is confirmed never to run.
    pending = list(range(len(graph)))
    while pending:
        block = pending.pop()
        for side in edges_in_and_out(graph, block):
            equation: list[int | Edge] = [block, *side]
            unknown = [item for item in equation if item not in confirmed]
            if len(unknown) == 1 or (block in confirmed and not profile.blocks[block]):
                confirmed.update(unknown)
                for item in unknown:
                    pending += [item] if isinstance(item, int) else item
    return confirmed


def _loop_ceilings(
    new: Instrumented, old_counts: OldCounts, confirmed: BlocksAndEdges, hot: int, all_new: bool
) -> Iterator[Ceiling]:
    """Cap the latches of each loop whose header's count is guessed.

          step(i);                               // measured: 50,000 runs
        + for (k = 0; k < n; k++) putchar(k);    // predicted trips would multiply that

    The loop stays well below the hot threshold, or at the highest old count of any of its blocks.
    In an `all_new` function it may also make one trip each time that it is entered.
    """
    forest, sources, targets = find_loops(new), new.predecessors, new.successors
    for loop in (loop for loop in forest.loops if loop.header not in confirmed):
        # Where a block without code splits the back edge, the real latch is its predecessor.
        latches = {u if new.tokens[u] or sources[u][1:] else sources[u][0] for u in loop.latches}
        exiting = [u for u in loop.blocks if not all(forest.holds(loop, v) for v in targets[u])]
        entries = [(u, loop.header) for u in sources[loop.header] if u not in loop.latches]
        limit = max(CEILING_FRACTION * hot, *map(old_counts.highest, loop.blocks))
        yield Ceiling(sorted(latches), limit, exiting, entries if all_new else ())


def _branch_ceilings(
    edit: Edit, profile: Profile, old_counts: OldCounts, confirmed: BlocksAndEdges, hot: int
) -> Iterator[Ceiling]:
    """Cap each edge by which a new branch enters new code, if it can also go on to old code.

        + if (verbose) dump();
          old_code();

    Such code is taken to be rare, compared with both the hot threshold and the branch's own count.
    A branch whose source line is in the old function is not new: it may have been a `select`.
    """
    new, old = edit.new, edit.old
    old_text = {token for tokens in old.function.tokens for token in tokens} if old else set()
    for block, ends in enumerate(destinations(new)):
        is_new = line_of(new.decisions[block]) not in old_text
        if is_new and any(end in confirmed and profile.blocks[end] for end in ends):
            for target, end in zip(new.successors[block], ends, strict=True):
                if confirmed.isdisjoint([end, (block, target)]) and not old_counts.highest(end):
                    limit = CEILING_FRACTION * min(hot, profile.blocks[block])
                    yield Ceiling([(block, target)], limit, [block])


def _split_edges(new: Instrumented, confirmed: BlocksAndEdges) -> set[int]:
    """The blocks without code that split an edge between two confirmed blocks, to hold a counter.

    In the example of `_branch_ceilings`, one may lie on the edge that skips `dump()`. It has
    nearly all the flow of the old code around it, so its counter is not reported as a guess.
    """
    return {
        target
        for block, ends in enumerate(destinations(new))
        for target, end in zip(new.successors[block], ends, strict=True)
        if block in confirmed and end in confirmed and new.predecessors[target] == [block]
    }


def _refit(
    profile: Profile,
    constraints: Sequence[SoftConstraint],
    ratios: BranchRatios,
    confirmed: BlocksAndEdges,
    ceilings: Sequence[Ceiling],
) -> Profile:
    """Solve again with the confirmed blocks held in place and the exceeded ceilings added.

    Diverted flow may exceed another ceiling, so this repeats until nothing changes, for at most two
    rounds more than the loops are deep. A ceiling stays exceeded where confirmed counts force it.
    """
    graph = profile.graph
    held = (block for block in range(len(graph)) if block in confirmed)
    pins = [SoftConstraint({block: 1}, profile.blocks[block], CONFIRMED_WEIGHT) for block in held]
    caps: dict[int, SoftConstraint] = {}
    for _ in range(2 + max((loop.depth for loop in find_loops(graph).loops), default=0)):
        before = dict(caps)
        for number, (items, limit, _, entries) in enumerate(ceilings):
            count, entered = (sum(_count(profile, i) for i in each) for each in (items, entries))
            if count > max(limit, entered) + 1 or number in caps:
                # `fit` discards a constraint that ends far from its total, unless that is 0. So the
                # limit is moved to the left side, as a multiple of the function's entry count.
                as_term = {0: -limit / max(profile.blocks[0], 1)}
                bound = dict.fromkeys(entries, -1) if entered > limit else as_term
                terms: dict[Any, float] = {**dict.fromkeys(items, 1), **bound}
                caps[number] = SoftConstraint(terms, 0, CEILING_WEIGHT, skew=1)
        if caps == before:
            break
        relaxed = {block for number in caps for block in ceilings[number].branches}
        weighted = [
            ratio._replace(weight=ratio.weight * RELAXED_DISCOUNT) if block in relaxed else ratio
            for block in ratios
            for ratio in ratios[block]
        ]
        profile = fit(graph, [*constraints, *weighted, *pins, *caps.values()])
    return profile


def _count(profile: Profile, item: int | Edge) -> float:
    return profile.blocks[item] if isinstance(item, int) else profile.edges[item]
