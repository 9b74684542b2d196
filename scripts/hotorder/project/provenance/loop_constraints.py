"""Soft constraints on how the vector, unrolled and remainder copies of a loop divide its trips.

The reference is the profiled build, and the target is the build that needs counts. A *trip* is one
run of a loop's body. If a loop made 1,003 trips and the target vectorized it by 8, the counts of
its instructions only say that 8 * vector trips + remainder trips = 1003. This module adds how often
each copy is entered and how many trips it makes:

1. Find each loop's *originals*: the reference's loops with an exit test at the same location.
2. Group the target's loops that have the same originals. They came from one source loop.
3. Take the originals' trip distribution, and divide it among the group (trip_distribution.py).

A loop's *form* says whether it is a vector loop, and its *factor*: how many source trips one of its
trips makes. A *version* is a main loop with its remainders. Unswitching leaves several.
An *inline context* (`inline`) is one copy of a function's body, inlined or not.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from hotorder.core.cfg import Edge
from hotorder.core.loops import Loop
from hotorder.flow.constraints import SoftConstraint
from hotorder.project.provenance import weights
from hotorder.project.provenance.copies import CopyIndex, SourceInstruction
from hotorder.project.provenance.counts import AssignedCounts, ReferenceCounts
from hotorder.project.provenance.locations import InlineContext, InlinedLocation, kind_of
from hotorder.project.provenance.loop_nest import LoopForm, LoopNest
from hotorder.project.provenance.trip_distribution import LoopTotals, TripDistribution

SLACK = 4
"""By what factor a loop may exceed the trips that we expect of it before we disbelieve that."""

type EdgeSum = dict[Edge, float]
"""A linear sum of edge counts, as the coefficient of each edge."""
type OriginalLoops = list[tuple[ReferenceCounts, Loop]]
type TotalsByForm = dict[LoopForm, LoopTotals]


def loop_constraints(target: CopyIndex, assigned: AssignedCounts) -> Iterator[SoftConstraint]:
    nest, originals_at = target.nest, cache(lambda test: _originals(assigned, test))
    groups: dict[tuple[InlineContext, frozenset[Loop]], tuple[OriginalLoops, list[Loop]]] = {}
    recursive: dict[InlineContext, list[Loop]] = defaultdict(list)
    for loop in nest.exits:
        tests = [*_exit_tests(target, loop)]
        enclosing = (inline for test in tests for inline in test.inline.outwards())
        if test := next(filter(originals_at, tests), None):
            originals = originals_at(test)
            if not _absorbed_inner_loop(target, loop, test.inline, originals):
                group = test.inline, frozenset(original for _, original in originals)
                groups.setdefault(group, (originals, []))[1].append(loop)
        elif inline := next((x for x in enclosing if x in assigned.recursion), None):
            recursive[inline].append(loop)
    for (inline, _), (originals, loops) in groups.items():
        measured = _totals_by_form(originals)
        distribution = _distribution(target, inline, loops, originals, measured)
        yield from _group_constraints(nest, loops, distribution, measured)
    # A loop that tailcallelim made of a recursion has no original. Its trips are the recursive
    # calls, which need dividing only if the loop was then unrolled, vectorized or copied.
    for inline, loops in recursive.items():
        factor = max(nest.factors[loop] for loop in loops)
        if factor > 1 or len(loops) > 1:
            distribution = TripDistribution.modelled(assigned.recursion[inline], factor, True)
            yield from _group_constraints(nest, loops, distribution, {})


def _exit_tests(target: CopyIndex, loop: Loop) -> Iterator[InlinedLocation]:
    """The locations at which to look for a loop's originals, best first.

    First come its own exiting branches. But loop-vectorize and loop-unroll may give a main loop a
    new test, while its remainder keeps the source's. So next come those of its remainders, and of
    any sibling loop that holds a copy of a load or a store in its header.
    """
    nest, loops = target.nest, [loop]
    if nest.forms[loop].vector:
        loops += nest.remainders(loop)
    for operation, origin in target.function.origins[loop.header] if nest.factors[loop] > 1 else ():
        if operation in ("load", "store") and (where := target.locations[origin]):
            blocks = target.instructions[where.inline][where.location, kind_of(operation)]
            holders = (nest.forest.innermost[block] for block in blocks)
            loops += [x for x in holders if x in nest.exits and x.parent is loop.parent]
    return filter(None, (target.branches.get(block) for x in loops for block in nest.exits[x]))


def _originals(assigned: AssignedCounts, test: InlinedLocation) -> OriginalLoops:
    """The reference's loops that a branch at this location leaves."""
    branch = test.location, "branch"
    return [
        (ref, loop)
        for ref in assigned.counts.get(test.inline, ())
        for loop in dict.fromkeys(map(ref.copies.nest.exited_by, ref.blocks(branch)))
        if loop
    ]


def _absorbed_inner_loop(
    target: CopyIndex, loop: Loop, inline: InlineContext, originals: OriginalLoops
) -> bool:
    """Whether a loop also makes the trips of an inner one, so that its originals' do not apply.

        do { while (*p == ' ') p++; ... } while (more);

    If the empty outer header is removed, the two loops share a header and are one loop in the CFG.
    We see that when the branch in this header ran far more often than the originals' header.
    """
    if not (where := target.branches.get(loop.header)) or where.inline is not inline:
        return False
    branch = where.location, "branch"
    runs = sum(ref.runs(branch) for ref, _ in originals)
    expected = sum(ref.fraction * ref.profile.blocks[x.header] for ref, x in originals)
    return target.instructions[inline][branch] == {loop.header: 1} and runs > SLACK * expected


def _totals_by_form(originals: OriginalLoops) -> TotalsByForm:
    """The entries and trips that were measured in the reference's loops of each form."""
    totals: TotalsByForm = {}
    for ref, loop in originals:
        nest = ref.copies.nest
        entries, trips = totals.get(form := nest.forms[loop], LoopTotals())
        entries += ref.taken(nest.entries(loop))
        totals[form] = LoopTotals(entries, trips + ref.taken(nest.trips(loop)))
    return totals


def _distribution(
    target: CopyIndex,
    inline: InlineContext,
    loops: list[Loop],
    originals: OriginalLoops,
    measured: TotalsByForm,
) -> TripDistribution:
    """The trip distribution of the source loop, which the target's `loops` divide between them."""
    factor = max(target.nest.forms[loop] for loop in loops).factor
    # If the reference itself unrolled or vectorized the loop, none of its copies saw whole entries.
    # We add up their trips, and take the entries of the copy that was entered most.
    if any(form.factor > 1 for form in measured):
        total = sum(form.factor * part.trips for form, part in measured.items())
        entries = max(part.entries for part in measured.values())
        return TripDistribution.modelled(LoopTotals(entries, total), factor, may_skip=False)
    plainest = min(loops, key=target.nest.factors.__getitem__)
    return TripDistribution.joined(
        ref.trip_distribution(loop, _body_runs(target, plainest, inline, ref, loop), factor)
        for ref, loop in originals
    )


def _body_runs(
    target: CopyIndex, loop: Loop, inline: InlineContext, ref: ReferenceCounts, original: Loop
) -> float:
    """How often the reference ran the code with which each trip of the target's `loop` starts.

        while (i < n && a[i]) body();

    loop-rotate may move one of these tests to the loop's end, or both. A trip of the rotated loop
    then starts with `a[i]` or with `body()`, which the last iteration of an entry may not reach.
    So we look up the instructions of the target's header in the `original`, and take the least
    count that falls short of the original header's by at most one for each entry.
    """
    nest, counts = ref.copies.nest, ref.profile.blocks
    most = counts[original.header]
    least = most - sum(ref.profile.edges[edge] for edge in nest.entries(original))
    body = target.function.origins[loop.header] if loop.header not in target.nest.top_tests else ()
    runs = [
        counts[block]
        for operation, origin in body
        if (where := target.locations[origin]) and (kind := kind_of(operation)) not in ("", "jump")
        for block in ref.blocks(_as_seen_from(inline, where, kind))
        if nest.forest.holds(original, block) and least <= counts[block] <= most
    ]
    return ref.fraction * min(runs) if runs else ref.taken(nest.trips(original))


def _as_seen_from(inline: InlineContext, where: InlinedLocation, kind: str) -> SourceInstruction:
    """An instruction itself, or the call in `inline` through which it was inlined."""
    inner = next((inner for inner in where.inline.outwards() if inner.caller is inline), None)
    return (inner.call_location, "call") if inner else (where.location, kind)


def _group_constraints(
    nest: LoopNest, loops: list[Loop], distribution: TripDistribution, measured: TotalsByForm
) -> Iterator[SoftConstraint]:
    """The constraints on all the target's loops that came from one source loop.

    With a single version, the loops of each form get their entries and trips as numbers. With
    several, as in `if (flag) for (...) A; else for (...) B;` after unswitching, we do not know here
    which one ran. Each version then gets those numbers only in proportion to the source trips that
    it makes, and a last constraint says that all versions together make all trips.
    """
    # If the reference has the same main and remainder loops, their counts need no dividing.
    same_forms = len(measured) > 1 and measured.keys() == {nest.forms[loop] for loop in loops}
    versions = [loops] if same_forms else nest.versions(loops)
    entry_weight = (weights.RECORDED if distribution.is_recorded else 1) * weights.LOOP_ENTRIES
    all_trips: EdgeSum = {}
    for version in versions:
        forms = sorted({nest.forms[loop] for loop in version}, reverse=True)
        totals = measured if same_forms else distribution.among(forms)
        made: EdgeSum = {edge: nest.factors[loop] for loop in version for edge in nest.trips(loop)}
        if expected := sum(form.factor * totals[form].trips for form in forms):
            all_trips |= {edge: n * (distribution.total / expected) for edge, n in made.items()}
        for form in forms:
            alike = [loop for loop in version if nest.forms[loop] == form]
            entries, trips = totals[form]
            # A loop that is not rotated has no guard, so it is entered even to make no trip.
            if nest.top_tests.issuperset(loop.header for loop in alike) and not same_forms:
                entries = distribution.reaching(0)
            stated = (nest.entries, entries, entry_weight), (nest.trips, trips, weights.LOOP_TRIPS)
            for edges, count, weight in stated:
                terms: EdgeSum = {edge: 1 for loop in alike for edge in edges(loop)}
                if len(versions) == 1 or not expected:
                    yield SoftConstraint(terms, count, weight)
                elif edges == nest.entries or len(forms) > 1:  # one form makes all trips anyway
                    yield SoftConstraint(_minus(terms, made, count / expected), 0, weight)
            if entries and trips:
                yield from _trips_per_entry(nest, alike, trips / entries)
    if all_trips and len(versions) > 1:
        weight = weights.LOOP_TRIPS / max(all_trips.values())
        yield SoftConstraint(all_trips, distribution.total, weight)


def _trips_per_entry(nest: LoopNest, loops: list[Loop], mean: float) -> Iterator[SoftConstraint]:
    """Tie the trips of each of the `loops` of one form to its own entries.

    Conservation alone lets flow circle in a loop that is never entered. So each makes at most
    `SLACK` times the `mean` for each entry, and, more weakly, each of several makes the mean.
    """
    for loop in loops:
        trips: EdgeSum = dict.fromkeys(nest.trips(loop), 1)
        entries: EdgeSum = dict.fromkeys(nest.entries(loop), 1)
        excess = _minus(trips, entries, SLACK * mean)
        yield SoftConstraint(excess, 0, weights.TRIPS_NEED_ENTRIES, skew=1)
        if len(loops) > 1:
            yield SoftConstraint(_minus(entries, trips, 1 / mean), 0, weights.MEAN_TRIPS)


def _minus(terms: EdgeSum, others: EdgeSum, factor: float) -> EdgeSum:
    """`terms - factor * others`."""
    return terms | {edge: terms.get(edge, 0) - others[edge] * factor for edge in others}
