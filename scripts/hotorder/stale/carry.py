"""The record of one edited or new function."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from hotorder.core.profile import Profile
from hotorder.flow.fit import Claim, fit
from hotorder.llvm.counters import SELECT, Counted, Names, Site
from hotorder.llvm.profdata import CALL_TARGETS, Record
from hotorder.stale.align import Matching, landings
from hotorder.stale.evidence import Evidence, Measured, Topic

CARRIED, SEEN, PREDICTED = 0.5, 0.2, 0.02
"""The weight of a branch's ratio by where it is from. That of a block's count is at most 1."""
CERTAIN, SAME_CALLS, OTHER_CALLS = 1e5, 2, 0.1
"""That of the entry count, and of the calls to a callee from as many places as before or not."""
POINTER = ""
"""The callee of an indirect call."""


@dataclass(frozen=True)
class Carrier:
    """Has what is known beside a function's original."""

    evidence: Evidence
    renamed: Mapping[str, str]
    """The new name of each old function."""
    predict: Callable[[Counted], Profile]

    def carry(
        self, new: Counted, entries: float, old: Measured | None, matching: Matching
    ) -> Measured:
        """Counts for `entries` calls. `matching` pairs the blocks of `new` with those of `old`."""
        near = Evidence([old] if old else [])

        def recall(topic: Topic, names: Names) -> dict[str, float] | None:
            return near.shares(topic, names) or self.evidence.shares(topic, names)

        profile = self._flow(new, entries, old, matching, recall)
        twins = _twin_sites(old.function, new, matching) if old else {}
        counters = {number: int(profile.blocks[block]) for number, block in new.counters.items()}
        values: dict[int, dict[int, dict[str, int]]] = defaultdict(dict)
        for site in new.sites:
            if old and site in twins and (runs := old.profile.blocks[twins[site].block]):
                shares = {value: count / runs for value, count in old.seen(twins[site]).items()}
            else:
                even = {"0": 0.5} if site.kind == SELECT else {}
                shares = recall((site.kind, 2), site.names) or even
            whole = max(sum(shares.values()), 1)
            runs = profile.blocks[site.block]
            seen = {value: round(runs * share / whole) for value, share in shares.items()}
            if site.kind == SELECT:
                counters[site.number] = seen["0"]
            else:
                values[site.kind][site.number] = {v: n for v, n in seen.items() if n}
        ordered = {kind: [sites[n] for n in sorted(sites)] for kind, sites in values.items()}
        record = Record([counters[number] for number in sorted(counters)], ordered)
        return Measured(new, record.renamed(self.renamed), profile)

    def _flow(
        self,
        new: Counted,
        entries: float,
        old: Measured | None,
        matching: Matching,
        recall: Callable[[Topic, Names], dict[str, float] | None],
    ) -> Profile:
        """Counts hold the matched parts in place, and branch ratios shape what lies between."""
        claims = [Claim({0: 1}, entries, CERTAIN)]
        carried: dict[int, dict[int, float]] = {}
        if old and any(old.profile.blocks):
            scale = entries / old.profile.blocks[0] if old.profile.blocks[0] else 1
            for block, (original, likeness) in matching.items():
                weight, carried[block] = likeness**2, dict(_arms(old, new, block, matching))
                claims.append(Claim({block: 1}, old.profile.blocks[original] * scale, weight))
                for target, count in carried[block].items():
                    claims.append(Claim({(block, target): 1}, count * scale, weight))
            claims += self._call_claims(old, new, scale)
        if not any(claim.total for claim in claims):
            return Profile.zero(new)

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
            for target, count in zip(targets, counts, strict=True):
                share = count / total if total else 1 / len(targets)
                claims.append(Claim({(block, target): 1, block: -share}, 0, weight))
        return fit(new, claims)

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
