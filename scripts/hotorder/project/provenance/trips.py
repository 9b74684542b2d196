"""Claims about loops: how trips are dealt to the unrolled, vectorized and remainder copies."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from operator import add

from hotorder.core.cfg import Edge
from hotorder.core.loops import Loop
from hotorder.flow.fit import Claim
from hotorder.project.provenance import trust
from hotorder.project.provenance.copies import Copies
from hotorder.project.provenance.dealing import Work, deal
from hotorder.project.provenance.nest import MEMORY, Nest
from hotorder.project.provenance.places import Site, kind_of
from hotorder.project.provenance.shares import Witness, Witnesses

SLACK = 4
"""By what factor one copy of a loop may outrun the mean of trips an entry."""

type Terms = dict[Edge, float]
type Originals = list[tuple[Witness, Loop]]


def trip_claims(target: Copies, witnesses: Witnesses) -> Iterator[Claim]:
    originals = cache(lambda site: _originals(witnesses[site[0]], site))
    families: dict[Site, list[Loop]] = defaultdict(list)
    for loop in target.nest.exits:
        if site := next(filter(originals, _tests(target, loop)), None):
            families[site].append(loop)
    for site, loops in families.items():
        yield from _family_claims(target, loops, originals(site))


def _family_claims(target: Copies, loops: list[Loop], originals: Originals) -> Iterator[Claim]:
    """The claims on all loops that came from one source loop.

    Which of several versions ran is not known, so each is only held to its own proportions.
    """
    nest = target.nest
    work = _work(originals)
    guarded = nest.top_tests.isdisjoint(loop.header for loop in loops) and any(
        loop.header in witness.copies.nest.top_tests for witness, loop in originals
    )
    copied = not guarded and work.keys() == {nest.factors[loop] for loop in loops}

    whole: Terms = {}
    size = sum(factor * part.trips for factor, part in work.items())
    versions = [loops] if copied else nest.versions(loops)
    for version in versions:
        factors = {nest.factors[loop] for loop in version}
        dealt = work if copied else deal(work, sorted(factors, reverse=True), guarded)
        done: Terms = {edge: nest.factors[loop] for loop in version for edge in nest.trips(loop)}
        expected = sum(factor * dealt[factor].trips for factor in factors)
        if expected:
            whole |= _times(done, size / expected)
        for factor in factors:
            alike = [loop for loop in version if nest.factors[loop] == factor]
            for edges, count, weight in zip(
                (nest.entries, nest.trips), dealt[factor], (trust.ENTRIES, trust.TRIPS), strict=True
            ):
                terms: Terms = {edge: 1 for loop in alike for edge in edges(loop)}
                if len(versions) == 1 or not expected:
                    yield Claim(terms, count, weight)
                elif edges == nest.entries or len(factors) > 1:
                    yield Claim(_minus(terms, _times(done, count / expected)), 0, weight)
            yield from _trips_an_entry(nest, alike, dealt[factor])
    if whole and len(versions) > 1:
        yield Claim(whole, size, trust.TRIPS / max(whole.values()))


def _work(originals: Originals) -> dict[int, Work]:
    """What the reference's copies of a loop did, by factor."""
    work: dict[int, Work] = {}
    for (copies, profile, _, share), loop in originals:
        nest = copies.nest
        edges, before = (nest.entries(loop), nest.trips(loop)), work.get(nest.factors[loop], Work())
        counts = (share * sum(profile.edges[edge] for edge in part) for part in edges)
        work[nest.factors[loop]] = Work(*map(add, before, counts))
    return work


def _trips_an_entry(nest: Nest, loops: list[Loop], work: Work) -> Iterator[Claim]:
    """Each copy makes about as many trips an entry as all do, and none without being entered."""
    for loop in loops if work.entries and work.trips else ():
        trips: Terms = dict.fromkeys(nest.trips(loop), 1)
        entries: Terms = dict.fromkeys(nest.entries(loop), 1)
        mean = work.trips / work.entries
        yield Claim(_minus(trips, _times(entries, SLACK * mean)), 0, trust.ENTERED, lean=1)
        if len(loops) > 1:
            yield Claim(_minus(entries, _times(trips, 1 / mean)), 0, trust.MEAN_TRIPS)


def _tests(copies: Copies, loop: Loop) -> Iterator[Site]:
    """The branches that leave a loop. The vectorizer writes its own, so then those of its twin."""
    nest = copies.nest
    yield from filter(None, map(copies.branches.get, nest.exits[loop]))
    for operation, origin in copies.function.origins[loop.header] if nest.factors[loop] > 1 else ():
        if operation in MEMORY and (site := copies.atlas[origin]):
            for block in copies.frames[site[0]][site[1], kind_of(operation)]:
                twin = nest.forest.innermost[block]
                if twin in nest.exits and twin.parent is loop.parent:
                    yield from filter(None, map(copies.branches.get, nest.exits[twin]))


def _originals(witnesses: list[Witness], site: Site) -> Originals:
    """The reference's loops that the branch at `site` leaves."""
    found = {}
    for witness in witnesses:
        nest = witness.copies.nest
        for block in witness.blocks((site[1], "branch")):
            if (loop := nest.forest.innermost[block]) and block in nest.exits.get(loop, ()):
                found[witness.frame, loop] = witness, loop
    return list(found.values())


def _times(terms: Terms, factor: float) -> Terms:
    return {item: coefficient * factor for item, coefficient in terms.items()}


def _minus(terms: Terms, others: Terms) -> Terms:
    return terms | {item: terms.get(item, 0) - others[item] for item in others}
