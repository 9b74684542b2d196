"""The counts of one function of the target: the flow that best fits all soft constraints on it.

This is the driver of projection from the profiled build (the reference) to another (the target). It
indexes both builds and divides the reference's runs among the target's functions, once. Then, for
each function, it gathers the soft constraints, which are weighted linear equations over block and
edge counts, and has `flow.fit` find the conserved flow that misses them least.
"""

from collections.abc import Collection
from copy import copy

from hotorder.core.cfg import Function, Module
from hotorder.core.profile import Profile, Profiles
from hotorder.core.sharing import once
from hotorder.flow.constraints import SoftConstraint
from hotorder.flow.fit import fit
from hotorder.project.provenance import weights
from hotorder.project.provenance.branch_constraints import branch_constraints, estimate_branches
from hotorder.project.provenance.copies import CopyIndex
from hotorder.project.provenance.count_constraints import count_constraints, entry_constraints
from hotorder.project.provenance.counts import AssignedCounts
from hotorder.project.provenance.guesses import never_ran
from hotorder.project.provenance.inlining import Inlining
from hotorder.project.provenance.locations import LocationTable
from hotorder.project.provenance.loop_constraints import loop_constraints
from hotorder.project.provenance.runs import ReferenceRuns
from hotorder.project.provenance.trip_distribution import LoopTotals
from hotorder.project.provenance.unswitching import relaxed

MOST_COPIES = 1000
"""If more blocks than this hold one source instruction, then locations do not tell the function's
blocks apart. All code from one use of a huge macro has the same line and column."""
FRACTIONAL_PARTS = 1024
"""Counts are multiples of one over this where they need not be whole: if the reference's are not,
or the target carries branch weights. With a power of two, flow is conserved exactly."""


class Solver:
    """Projects the reference's functions that `ran` onto the target's that `changed`."""

    def __init__(
        self,
        reference: Module,
        ran: Collection[Function],
        profiles: Profiles,
        target: Module,
        changed: Collection[Function],
    ) -> None:
        both = once(_indexes, reference, tuple(ran), target, tuple(changed), most=1)
        # An index keeps what it is asked for, so each projector that shares it pays for its own.
        profiled, indexed = ([*map(copy, build)] for build in both)
        runs = ReferenceRuns({copies.function.name: copies for copies in profiled}, profiles)
        self._runs, self._inlining = runs, Inlining(runs, indexed)
        self.functions = {c.function.name: c for c in indexed if _has_usable_locations(c)}
        """Those that it can solve: their source function ran, and they have locations."""

    def solve(self, name: str, entries: float = 0) -> Profile:
        """The profile of one function. `entries`, if given, is how often its callers call it.

        Inlining may have left the function only a fraction of its runs. It is fitted as if it had
        them all, which keeps the counts whole, and then scaled. So a function that is no longer
        called at all still gets an order of hot and cold blocks, in `if_called`.
        """
        target = self.functions[name]
        assigned, scale = self._assigned_counts(target)
        branches = estimate_branches(target, assigned)
        rules = entry_constraints, count_constraints, loop_constraints
        stated = (constraint for rule in rules for constraint in rule(target, assigned))
        constraints = [*relaxed(stated, target, branches), *branch_constraints(target, branches)]
        if entries:
            constraints.append(SoftConstraint({0: 1}, entries / (scale or 1), weights.ENTRY))
        counts = (count for ref in assigned.counts[target.root] for count in ref.profile.blocks)
        whole = not any(count % 1 for count in counts) and not target.function.weights
        profile = fit(target.function, constraints, 1 if whole else FRACTIONAL_PARTS)
        if not any(profile.blocks):
            return once(never_ran, target.function)
        if not scale and not entries:
            return Profile.zero(target.function, if_called=profile)
        return profile.scaled(scale) if 0 < scale < 1 else profile

    def _assigned_counts(self, target: CopyIndex) -> tuple[AssignedCounts, float]:
        """The counts to fit, and the factor by which to scale the fit: 0 if no run is left."""
        inlining, counts_of = self._inlining, self._runs.counts
        entered, assignment = inlining.entered[target], inlining.assignments[target]
        scale = min(max(assignment.runs[target.root].values(), default=0), 1)
        if not scale:
            entered = inlining.all_runs(target)
            assignment = inlining.assign(target, target.root, entered)
        unit = scale or 1
        counts = {inline: counts_of(runs, unit) for inline, runs in assignment.runs.items()}
        loops = assignment.recursion.items()
        recursion = {inline: LoopTotals(x.entries / unit, x.trips / unit) for inline, x in loops}
        return AssignedCounts(
            counts, counts_of(entered, unit), recursion, self._runs.typical
        ), scale


def _indexes(
    reference: Module, ran: Collection[Function], target: Module, changed: Collection[Function]
) -> tuple[list[CopyIndex], list[CopyIndex]]:
    """Of the reference's functions that ran, and of the target's whose source function did."""
    locations = LocationTable(ran, changed)
    profiled = [CopyIndex(function, locations, reference) for function in ran]
    sources = {inline.function for copies in profiled for inline in copies.under(copies.root)}
    with_runs = (f for f in changed if locations.source(f.source) in sources)
    return profiled, [CopyIndex(function, locations, target) for function in with_runs]


def _has_usable_locations(copies: CopyIndex) -> bool:
    spread = (len(blocks) for each in copies.instructions.values() for blocks in each.values())
    return 0 < max(spread, default=0) <= MOST_COPIES
