"""The record of one edited or new function."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from hotorder.core.cfg import Edge
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.flow.constraints import SoftConstraint, branch_ratio
from hotorder.flow.fit import fit
from hotorder.formats.profdata import CALL_TARGETS, Record
from hotorder.llvm.instrumented import SELECT, Instrumented, Names, ValueSite
from hotorder.match.alignment import Alignment
from hotorder.match.edited_functions import grouped
from hotorder.refresh.evidence import Evidence, Measured, Topic
from hotorder.refresh.guesses import (
    LEEWAY,
    Support,
    branch_ceilings,
    bypasses,
    loop_ceilings,
    lowered,
)
from hotorder.refresh.ledger import Entries
from hotorder.refresh.matched import old_counts
from hotorder.refresh.moves import Edit, Move

CARRIED, SEEN, PREDICTED = 0.5, 0.2, 0.02
"""The weight of a branch's ratio by where it is from. That of a block's count is at most 1."""
CERTAIN, SAME_CALLS, OTHER_CALLS = 1e5, 2, 0.1
"""That of the entry count, and of the calls to a callee from as many places as before or not."""
MOVED = 0.3
"""What is left of the weight of a block's count if it was in another function."""
LIKELY = 0.1
"""Flow that must depart from the ratios prefers a likely successor to, say, a landing pad."""
POINTER = ""
"""The callee of an indirect call."""

type Recall = Callable[[Topic, Names], dict[str, float] | None]
type Carried = dict[int | Edge, tuple[float, float]]
"""The old count of each matched block and edge, and its weight."""


@dataclass(frozen=True)
class Carrier:
    """What the old run says beyond a function's own original."""

    evidence: Evidence
    spare: Evidence
    """That of the old blocks that live on nowhere under their own function."""
    hot: int
    """The old profile's hot threshold."""
    renamed: Mapping[str, str]
    """The new name of each old function."""
    predict: Callable[[Instrumented], Profile]

    def carry(self, edit: Edit, entries: Entries) -> Measured:
        new, old, matching, *_ = edit
        near = Evidence([old] if old else [])

        def recall(topic: Topic, names: Names) -> dict[str, float] | None:
            return near.shares(topic, names) or self.evidence.shares(topic, names)

        profile, known = self._flow(edit, entries.calls, recall)
        guessed = {block for block in range(len(new)) if entries.guessed or block not in known}
        twins = _twin_sites(old.function, new, matching) if old else {}
        counters = {number: int(profile.blocks[block]) for number, block in new.counters.items()}
        guesses = {number for number, block in new.counters.items() if block in guessed}
        values: dict[int, dict[int, dict[str, int]]] = defaultdict(dict)
        for site in new.sites:
            if old and site in twins and (runs := old.profile.blocks[twins[site].block]):
                shares = {value: count / runs for value, count in old.seen(twins[site]).items()}
            else:
                shares = recall((site.kind, 2), site.names) or {}
            runs, whole = profile.blocks[site.block], max(sum(shares.values()), 1)
            seen = {value: round(runs * share / whole) for value, share in shares.items()}
            if site.kind == SELECT:
                counters[site.number] = seen.get("0", round(runs / 2))
                if not seen or site.block in guessed:
                    guesses.add(site.number)
            else:
                values[site.kind][site.number] = {v: n for v, n in seen.items() if n}
        ordered = {kind: [sites[n] for n in sorted(sites)] for kind, sites in values.items()}
        record = Record([counters[number] for number in sorted(counters)], ordered)
        record = record.renamed(self.renamed)
        return Measured(new, record, profile, frozenset(guessed), frozenset(guesses))

    def _flow(self, edit: Edit, entries: float, recall: Recall) -> tuple[Profile, set[int | Edge]]:
        """Counts hold the matched parts in place, and branch ratios shape what lies between.

        Also returns the blocks and edges whose counts are no guess.
        """
        new, old, matching, moves, replaced = edit
        claims = [SoftConstraint({0: 1}, entries, CERTAIN)]
        support = Support({}, dict(self._spare(new)))
        carried: Carried = {}
        if old and any(old.profile.blocks):
            scale = entries / old.profile.blocks[0] if old.profile.blocks[0] else 1
            depth = find_loops(new).depth
            for item, count, weight in old_counts(old, new, matching):
                carried[item] = count, weight
                claims.append(SoftConstraint({item: 1}, count * scale, weight))
                # Many more calls than before say nothing of the trips that each of them makes.
                looping = depth(item if isinstance(item, int) else item[0])
                support.expected[item] = count * (min(scale, LEEWAY) if looping else scale)
            for claim in self._call_claims(old, new, scale):
                claims.append(claim)
                if len(claim.terms) == 1 and claim.weight == SAME_CALLS and scale <= LEEWAY:
                    ((block, times),) = claim.terms.items()
                    support.expected[block] = claim.total / times
        for source, moved, share in moves:
            for item, count, weight in old_counts(source, new, moved):
                carried[item] = count, weight
                support.spare[item] = max(count, support.spare.get(item, 0))
                if share and entries:
                    claims.append(SoftConstraint({item: 1}, count * share, MOVED * weight))
        if not any(claim.total for claim in claims):
            return Profile.zero(new), set(range(len(new)))

        ratios = {
            b: self._ratios(new, b, carried, recall)
            for b in range(len(new))
            if new.successors[b][1:]
        }
        profile = fit(new, [*claims, *chain.from_iterable(ratios.values())])
        known = support.known(profile)
        # A function that is all new is left to `subdued`, which can scale it down as a whole.
        limits = list(loop_ceilings(new, support, known, self.hot, once=not carried))
        limits += branch_ceilings(edit, profile, support, known, self.hot) if carried else ()
        limits = [limit._replace(most=max(limit.most, replaced)) for limit in limits]
        profile = lowered(profile, claims, ratios, known, limits)
        return profile, known | (bypasses(new, known) if carried else set())

    def _spare(self, new: Instrumented) -> Iterator[tuple[int | Edge, float]]:
        for block, targets in enumerate(new.successors):
            if runs := self.spare.runs((SELECT, len(targets)), new.decisions[block]):
                yield block, runs
                yield from (((block, target), runs) for target in targets)
        for site in new.sites:
            if runs := self.spare.runs((site.kind, 2), site.names):
                yield site.block, runs

    def _ratios(
        self, new: Instrumented, block: int, carried: Carried, recall: Recall
    ) -> list[SoftConstraint]:
        edges = [(block, target) for target in new.successors[block]]
        counts = [carried[edge][0] for edge in edges if edge in carried]
        if len(counts) == len(edges) and any(counts):
            weight = CARRIED * carried[block][1]
        elif seen := recall((SELECT, len(edges)), new.decisions[block]):
            counts, weight = [seen[str(arm)] for arm in range(len(edges))], SEEN
        else:
            counts, weight = [self.predict(new).edges[edge] for edge in edges], PREDICTED
        return branch_ratio(new, block, counts, weight, LIKELY)

    def _call_claims(
        self, old: Measured, new: Instrumented, scale: float
    ) -> Iterator[SoftConstraint]:
        """A callee is called as often as before. A wrong match here would chill all below it."""
        before, was = old.calls(self.renamed), _call_blocks(old.function, self.renamed)
        before[POINTER] = sum(int(old.profile.blocks[block]) for block in was[POINTER])
        for callee, blocks in _call_blocks(new, {}).items():
            if callee in before and (callee != POINTER or was[POINTER]):
                # A callee that was only reached through pointers may now be called directly.
                weight = SAME_CALLS if len(was[callee]) in (0, len(blocks)) else OTHER_CALLS
                yield SoftConstraint({**Counter(blocks)}, scale * before[callee], weight)


def entries_of(new: Instrumented, moves: Sequence[Move]) -> float:
    """How often a function is entered if all the runs of the moved blocks are now its own."""
    counts = (each for source, matching, _ in moves for each in old_counts(source, new, matching))
    claims = [SoftConstraint({item: 1}, count, weight) for item, count, weight in counts]
    return fit(new, claims).blocks[0] if claims else 0


def _call_blocks(function: Instrumented, names: Mapping[str, str]) -> dict[str, list[int]]:
    """Where each callee is called."""
    blocks = defaultdict(list)
    pointers = [(site.block, POINTER) for site in function.sites if site.kind == CALL_TARGETS]
    for block, callee in [*((site.block, site.callee) for site in function.calls), *pointers]:
        blocks[names.get(callee, callee)].append(block)
    return blocks


def _twin_sites(
    old: Instrumented, new: Instrumented, matching: Alignment
) -> dict[ValueSite, ValueSite]:
    """Sites of matched blocks pair up in order, where both blocks have as many of a kind.

    So do the indirect calls that are left over, as the predictor cannot guess their targets.
    """

    originals, groups = (grouped(f.sites, lambda site: (site.block, site.kind)) for f in (old, new))
    twins = dict[ValueSite, ValueSite]()
    for (block, kind), sites in groups.items():
        if block in matching and len(found := originals[matching[block][0], kind]) == len(sites):
            twins.update(zip(sites, found, strict=True))
    taken = {*twins.keys()}, {*twins.values()}
    left, free = (
        [site for site in function.sites if site.kind == CALL_TARGETS and site not in used]
        for function, used in zip((new, old), taken, strict=True)
    )
    return twins | (dict(zip(left, free, strict=True)) if len(left) == len(free) else {})
