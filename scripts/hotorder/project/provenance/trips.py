"""Claims about loops: how trips are divided among the vector, unrolled and remainder copies."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from operator import add

from hotorder.core.cfg import Edge
from hotorder.core.loops import Loop
from hotorder.flow.constraints import SoftConstraint
from hotorder.project.provenance import trust
from hotorder.project.provenance.copies import Copies, Key
from hotorder.project.provenance.nest import MEMORY, Nest
from hotorder.project.provenance.places import Frame, Site, kind_of
from hotorder.project.provenance.trip_counts import (
    Distribution,
    Stage,
    Work,
    divide,
    joined,
    modelled,
)
from hotorder.project.provenance.witnesses import Witness, Witnesses

SLACK = 4
"""By what factor one copy of a loop may outrun the mean of trips an entry."""

type Terms = dict[Edge, float]
type Originals = list[tuple[Witness, Loop]]


def trip_claims(target: Copies, witnesses: Witnesses) -> Iterator[SoftConstraint]:
    originals = cache(lambda site: _originals(witnesses.counted.get(site[0], []), site))
    families: dict[tuple[Frame, frozenset[Loop]], tuple[Originals, list[Loop]]] = {}
    recursive: dict[Frame, list[Loop]] = defaultdict(list)
    for loop in target.nest.exits:
        tests = [*_tests(target, loop)]
        if site := next(filter(originals, tests), None):
            if _is_merged(target, loop, site[0], originals(site)):
                continue
            family = site[0], frozenset(original for _, original in originals(site))
            families.setdefault(family, (originals(site), []))[1].append(loop)
        elif frame := next(
            (f for test in tests for f in test[0].outwards() if f in witnesses.recursion), None
        ):
            recursive[frame].append(loop)
    for (frame, _), (found, loops) in families.items():
        work = _work(found)
        distribution = _distribution(target, frame, loops, found, work)
        yield from _family_claims(target.nest, loops, distribution, work)
    for frame, loops in recursive.items():
        factor = max(target.nest.factors[loop] for loop in loops)
        if factor > 1 or len(loops) > 1:
            distribution = modelled(witnesses.recursion[frame], factor, guarded=True)
            yield from _family_claims(target.nest, loops, distribution, {})


def _family_claims(
    nest: Nest, loops: list[Loop], distribution: Distribution, work: dict[Stage, Work]
) -> Iterator[SoftConstraint]:
    """The claims on all loops that came from one source loop, whose reference did `work`.

    Which of several versions ran is not known, so each is only held to its own proportions.
    """
    stages = {nest.stages[loop] for loop in loops}
    copied = work.keys() == stages and len(stages) > 1
    whole: Terms = {}
    versions = [loops] if copied else nest.versions(loops)
    for version in versions:
        order = sorted({nest.stages[loop] for loop in version}, reverse=True)
        divided = work if copied else divide(distribution, order)
        done: Terms = {edge: nest.factors[loop] for loop in version for edge in nest.trips(loop)}
        expected = sum(stage.factor * divided[stage].trips for stage in order)
        if expected:
            whole |= _times(done, distribution.total / expected)
        for stage in order:
            alike = [loop for loop in version if nest.stages[loop] == stage]
            entries, trips = divided[stage]
            if nest.top_tests.issuperset(loop.header for loop in alike) and not copied:
                entries = distribution.reaching(0)
            sure = trust.RECORDED if distribution.recorded else 1
            counts = (nest.entries, entries, sure * trust.ENTRIES), (nest.trips, trips, trust.TRIPS)
            for edges, count, weight in counts:
                terms: Terms = {edge: 1 for loop in alike for edge in edges(loop)}
                if len(versions) == 1 or not expected:
                    yield SoftConstraint(terms, count, weight)
                elif edges == nest.entries or len(order) > 1:
                    yield SoftConstraint(_minus(terms, _times(done, count / expected)), 0, weight)
            yield from _trips_an_entry(nest, alike, Work(entries, trips))
    if whole and len(versions) > 1:
        yield SoftConstraint(
            whole,
            distribution.total,
            trust.TRIPS / max(whole.values()),
        )


def _is_merged(target: Copies, loop: Loop, frame: Frame, originals: Originals) -> bool:
    """Whether a loop also makes the trips of an inner one, with which it shares its header."""
    site = target.branches.get(loop.header)
    if (
        not site
        or site[0] is not frame
        or target.frames[frame][site[1], "branch"] != {loop.header: 1}
    ):
        return False
    runs = sum(witness.runs((site[1], "branch")) for witness, _ in originals)
    return runs > SLACK * sum(w.share * w.profile.blocks[x.header] for w, x in originals)


def _work(originals: Originals) -> dict[Stage, Work]:
    """What the reference's copies of a loop did, by stage."""
    work: dict[Stage, Work] = {}
    for witness, loop in originals:
        nest = witness.copies.nest
        counts = map(witness.taken, (nest.entries(loop), nest.trips(loop)))
        work[nest.stages[loop]] = Work(*map(add, work.get(nest.stages[loop], Work()), counts))
    return work


def _distribution(
    target: Copies, frame: Frame, loops: list[Loop], originals: Originals, work: dict[Stage, Work]
) -> Distribution:
    """The trip counts that the target's loops have to make between them."""
    nest = target.nest
    largest, plainest = (
        max(nest.stages[loop] for loop in loops),
        min(loops, key=nest.factors.__getitem__),
    )
    if any(stage.factor > 1 for stage in work):
        total = sum(stage.factor * part.trips for stage, part in work.items())
        entries = max(part.entries for part in work.values())
        return modelled(Work(entries, total), largest.factor, guarded=False)
    return joined(
        witness.trip_counts(
            loop, _body_runs(target, plainest, frame, witness, loop), largest.factor
        )
        for witness, loop in originals
    )


def _body_runs(target: Copies, loop: Loop, frame: Frame, witness: Witness, original: Loop) -> float:
    """How often the reference ran the code with which each trip of the target's `loop` starts.

    loop-rotate moves the first tests of a loop to its end, so the last iteration skips that code.
    """
    nest, counts = witness.copies.nest, witness.profile.blocks
    most = counts[original.header]
    least = most - sum(witness.profile.edges[edge] for edge in nest.entries(original))
    body = target.function.origins[loop.header] if loop.header not in target.nest.top_tests else ()
    sites = ((target.atlas[origin], kind_of(operation)) for operation, origin in body)
    runs = [
        counts[block]
        for site, kind in sites
        if site and kind not in ("", "jump")
        for block in witness.blocks(_outermost(site, kind, frame))
        if nest.forest.holds(original, block) and least <= counts[block] <= most
    ]
    return witness.share * min(runs) if runs else witness.taken(nest.trips(original))


def _outermost(site: Site, kind: str, frame: Frame) -> Key:
    """An instruction as `frame` has it: itself, or the call through which it was inlined."""
    inner = next((inner for inner in site[0].outwards() if inner.caller is frame), None)
    return (inner.place, "call") if inner else (site[1], kind)


def _trips_an_entry(nest: Nest, loops: list[Loop], work: Work) -> Iterator[SoftConstraint]:
    """Each copy makes about as many trips an entry as all do, and none without being entered."""
    for loop in loops if work.entries and work.trips else ():
        trips: Terms = dict.fromkeys(nest.trips(loop), 1)
        entries: Terms = dict.fromkeys(nest.entries(loop), 1)
        mean = work.trips / work.entries
        yield SoftConstraint(_minus(trips, _times(entries, SLACK * mean)), 0, trust.ENTERED, skew=1)
        if len(loops) > 1:
            yield SoftConstraint(_minus(entries, _times(trips, 1 / mean)), 0, trust.MEAN_TRIPS)


def _tests(copies: Copies, loop: Loop) -> Iterator[Site]:
    """The branches that leave a loop. The vectorizer writes its own, so then those of its twin."""
    nest = copies.nest
    yield from filter(None, map(copies.branches.get, nest.exits[loop]))
    if nest.stages[loop].vector:
        for other in nest.remainders(loop):
            yield from filter(None, map(copies.branches.get, nest.exits[other]))
    for operation, origin in copies.function.origins[loop.header] if nest.factors[loop] > 1 else ():
        if operation in MEMORY and (site := copies.atlas[origin]):
            for block in copies.frames[site[0]][site[1], kind_of(operation)]:
                twin = nest.forest.innermost[block]
                if twin in nest.exits and twin.parent is loop.parent:
                    yield from filter(None, map(copies.branches.get, nest.exits[twin]))


def _originals(witnesses: list[Witness], site: Site) -> Originals:
    """The reference's loops that the branch at `site` leaves."""
    return [
        (witness, loop)
        for witness in witnesses
        for loop in dict.fromkeys(
            map(witness.copies.nest.left_by, witness.blocks((site[1], "branch")))
        )
        if loop
    ]


def _times(terms: Terms, factor: float) -> Terms:
    return {item: coefficient * factor for item, coefficient in terms.items()}


def _minus(terms: Terms, others: Terms) -> Terms:
    return terms | {item: terms.get(item, 0) - others[item] for item in others}
