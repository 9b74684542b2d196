"""The record of one edited or new function."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from hotorder.core.cfg import Edge
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.flow.fit import Claim, fit
from hotorder.llvm.counters import SELECT, Counted, Names, Site
from hotorder.llvm.profdata import CALL_TARGETS, Record
from hotorder.stale.align import Matching, landings
from hotorder.stale.evidence import Evidence, Measured, Topic
from hotorder.stale.guesses import LEEWAY, Support, ceilings, lowered
from hotorder.stale.ledger import Entries

CARRIED, SEEN, PREDICTED = 0.5, 0.2, 0.02
"""The weight of a branch's ratio by where it is from. That of a block's count is at most 1."""
CERTAIN, SAME_CALLS, OTHER_CALLS = 1e5, 2, 0.1
"""That of the entry count, and of the calls to a callee from as many places as before or not."""
LIKELY = 0.1
"""Flow that must depart from the ratios prefers a likely successor to, say, a landing pad."""
POINTER = ""
"""The callee of an indirect call."""

type Recall = Callable[[Topic, Names], dict[str, float] | None]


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
    predict: Callable[[Counted], Profile]

    def carry(
        self, new: Counted, entries: Entries, old: Measured | None, matching: Matching
    ) -> Measured:
        """Counts for `entries` calls. `matching` pairs the blocks of `new` with those of `old`."""
        near = Evidence([old] if old else [])

        def recall(topic: Topic, names: Names) -> dict[str, float] | None:
            return near.shares(topic, names) or self.evidence.shares(topic, names)

        profile, known = self._flow(new, entries.calls, old, matching, recall)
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

    def _flow(
        self, new: Counted, entries: float, old: Measured | None, matching: Matching, recall: Recall
    ) -> tuple[Profile, set[int | Edge]]:
        """Counts hold the matched parts in place, and branch ratios shape what lies between.

        Also returns the blocks and edges whose counts are no guess.
        """
        claims = [Claim({0: 1}, entries, CERTAIN)]
        support = Support({}, dict(self._spare(new)))
        carried: dict[int, dict[int, float]] = {}
        if old and any(old.profile.blocks):
            scale = entries / old.profile.blocks[0] if old.profile.blocks[0] else 1
            for block, (original, likeness) in matching.items():
                carried[block] = dict(_arms(old, new, block, matching))
                counts: dict[int | Edge, float] = {block: old.profile.blocks[original]}
                counts |= {(block, target): count for target, count in carried[block].items()}
                # Many more calls than before say nothing of the trips that each of them makes.
                trusted = min(scale, LEEWAY) if find_loops(new).depth(block) else scale
                for item, count in counts.items():
                    claims.append(Claim({item: 1}, count * scale, likeness**2))
                    support.expected[item] = count * trusted
            for claim in self._call_claims(old, new, scale):
                claims.append(claim)
                if len(claim.terms) == 1 and claim.weight == SAME_CALLS and scale <= LEEWAY:
                    ((block, times),) = claim.terms.items()
                    support.expected[block] = claim.total / times
        if not any(claim.total for claim in claims):
            return Profile.zero(new), set(range(len(new)))
        ratios = dict(self._ratios(new, carried, matching, recall))
        profile = fit(new, [*claims, *chain.from_iterable(ratios.values())])
        known = support.known(profile)
        return lowered(
            profile, claims, ratios, known, ceilings(new, support, known, self.hot)
        ), known

    def _spare(self, new: Counted) -> Iterator[tuple[int | Edge, float]]:
        for block, targets in enumerate(new.successors):
            if runs := self.spare.runs((SELECT, len(targets)), new.decisions[block]):
                yield block, runs
                yield from (((block, target), runs) for target in targets)
        for site in new.sites:
            if runs := self.spare.runs((site.kind, 2), site.names):
                yield site.block, runs

    def _ratios(
        self, new: Counted, carried: dict[int, dict[int, float]], matching: Matching, recall: Recall
    ) -> Iterator[tuple[int, list[Claim]]]:
        for block, targets in enumerate(new.successors):
            if len(targets) < 2:
                continue
            if len(arms := carried.get(block, {})) == len(targets) and any(arms.values()):
                counts, weight = [arms[v] for v in targets], CARRIED * matching[block][1] ** 2
            elif seen := recall((SELECT, len(targets)), new.decisions[block]):
                counts, weight = [seen[str(arm)] for arm in range(len(targets))], SEEN
            else:
                counts, weight = [self.predict(new).edges[block, v] for v in targets], PREDICTED
            total = sum(counts)
            shares = [count / total if total else 1 / len(targets) for count in counts]
            yield (
                block,
                [
                    Claim({(block, v): 1, block: -share}, 0, weight, LIKELY * (1 - 2 * share))
                    for v, share in zip(targets, shares, strict=True)
                ],
            )

    def _call_claims(self, old: Measured, new: Counted, scale: float) -> Iterator[Claim]:
        """A callee is called as often as before. A wrong match here would chill all below it."""
        before, was = old.calls(self.renamed), _call_blocks(old.function, self.renamed)
        before[POINTER] = sum(int(old.profile.blocks[block]) for block in was[POINTER])
        for callee, blocks in _call_blocks(new, {}).items():
            if callee in before and (callee != POINTER or was[POINTER]):
                # A callee that was only reached through pointers may now be called directly.
                weight = SAME_CALLS if len(was[callee]) in (0, len(blocks)) else OTHER_CALLS
                yield Claim({**Counter(blocks)}, scale * before[callee], weight)


def _call_blocks(function: Counted, names: Mapping[str, str]) -> dict[str, list[int]]:
    """Where each callee is called."""
    blocks = defaultdict(list)
    pointers = [(site.block, POINTER) for site in function.sites if site.kind == CALL_TARGETS]
    for block, callee in [*function.calls, *pointers]:
        blocks[names.get(callee, callee)].append(block)
    return blocks


def _arms(
    old: Measured, new: Counted, block: int, matching: Matching
) -> Iterator[tuple[int, float]]:
    """The old count of each arm of a matched branch that can be told by where it leads."""
    original = matching[block][0]
    was, now = _by_landing(old.function, original), _by_landing(new, block)
    if len(new.successors[block]) < 2 or len(old.function.successors[original]) < 2:
        return
    pairs = {v: matching[v][0] for v in now if v in matching and matching[v][0] in was}
    left, free = [v for v in now if v not in pairs], [u for u in was if u not in pairs.values()]
    same_question = new.decisions[block][-1:] == old.function.decisions[original][-1:]
    if len(left) == len(free) and (len(left) == 1 or same_question):
        pairs |= dict(zip(left, free, strict=True))
    for v, u in pairs.items():
        counts = [old.profile.edges[original, target] for target in was[u]]
        if len(counts) != len(now[v]):
            counts = [sum(counts) / len(now[v])] * len(now[v])
        yield from zip(now[v], counts, strict=True)


def _by_landing(function: Counted, block: int) -> dict[int, list[int]]:
    arms = defaultdict(list)
    for landing, target in zip(landings(function)[block], function.successors[block], strict=True):
        arms[landing].append(target)
    return arms


def _twin_sites(old: Counted, new: Counted, matching: Matching) -> dict[Site, Site]:
    """Sites of matched blocks pair up in order, where both blocks have as many of a kind.

    So do the indirect calls that are left over, as the predictor cannot guess their targets.
    """

    def grouped(sites: Sequence[Site]) -> dict[tuple[int, int], list[Site]]:
        groups = defaultdict(list)
        for site in sites:
            groups[site.block, site.kind].append(site)
        return groups

    originals, twins = grouped(old.sites), dict[Site, Site]()
    for (block, kind), sites in grouped(new.sites).items():
        if block in matching and len(found := originals[matching[block][0], kind]) == len(sites):
            twins.update(zip(sites, found, strict=True))
    taken = {*twins.keys()}, {*twins.values()}
    left, free = (
        [site for site in function.sites if site.kind == CALL_TARGETS and site not in used]
        for function, used in zip((new, old), taken, strict=True)
    )
    return twins | (dict(zip(left, free, strict=True)) if len(left) == len(free) else {})
