"""The counts of one function of the target: the flow that fits all claims about it best."""

from collections.abc import Collection

from hotorder.core.cfg import Function, Module
from hotorder.core.profile import Profile, Profiles
from hotorder.flow.constraints import SoftConstraint
from hotorder.flow.fit import fit
from hotorder.project.provenance import trust
from hotorder.project.provenance.activations import Activations
from hotorder.project.provenance.branches import branch_claims, branch_odds
from hotorder.project.provenance.copies import Copies
from hotorder.project.provenance.guesses import never_ran
from hotorder.project.provenance.inlining import Inlining
from hotorder.project.provenance.places import Atlas
from hotorder.project.provenance.sums import entry_claims, sum_claims
from hotorder.project.provenance.trip_counts import Work
from hotorder.project.provenance.trips import trip_claims
from hotorder.project.provenance.versions import loosened
from hotorder.project.provenance.witnesses import Pool, Witnesses

CLAIMS = (entry_claims, sum_claims, trip_claims)
MOST_COPIES = 1000
FINE = 1024
"""Into how many parts a run is cut where the evidence is itself in fractions."""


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
        atlas = Atlas(ran, changed)
        activations = Activations({f.name: Copies(f, atlas, reference) for f in ran}, profiles)
        warm = (f for f in changed if any(activations.of(atlas.source(f.source))))
        new = [Copies(function, atlas, target) for function in warm]
        self._inlining, self._pool = Inlining(activations, new), Pool(activations)
        self.functions = {copies.function.name: copies for copies in new if _located(copies)}
        """Those that it can solve: they ran somewhere, and have locations."""

    def solve(self, name: str, entries: float = 0) -> Profile:
        """Fit a function as if it had all its runs, which keeps counts whole, and then scale it.

        So one that is now never called still gets its order of blocks. `entries` is how often its
        callers call it, where the reference does not tell.
        """
        target = self.functions[name]
        witnesses, scale = self._witnesses(target)
        odds = branch_odds(target, witnesses)
        sums = (claim for find in CLAIMS for claim in find(target, witnesses))
        claims = [*loosened(sums, target, odds), *branch_claims(target.function, odds)]
        claims += [SoftConstraint({0: 1}, entries / (scale or 1), trust.ENTRY)] if entries else []
        counts = (count for w in witnesses.counted[target.root] for count in w.profile.blocks)
        measured = not any(count % 1 for count in counts) and not target.function.weights
        profile = fit(target.function, claims, 1 if measured else FINE)
        if not any(profile.blocks):
            return never_ran(target.function)
        if not scale and not entries:
            return Profile.zero(target.function, if_called=profile)
        return profile.scaled(scale) if 0 < scale < 1 else profile

    def _witnesses(self, target: Copies) -> tuple[Witnesses, float]:
        """With the fraction of their counts that is the function's, 0 if it is not called."""
        inlining, pool = self._inlining, self._pool
        entered, reach = inlining.entered[target], inlining.reach[target]
        scale = min(max(reach.frames[target.root].values(), default=0), 1)
        if not scale:
            entered = inlining.all_runs(target)
            reach = inlining.follow(target, target.root, entered)
        unit = scale or 1
        counted = {frame: pool.of(mixture, unit) for frame, mixture in reach.frames.items()}
        recursion = {f: Work(w.entries / unit, w.trips / unit) for f, w in reach.recursion.items()}
        return Witnesses(counted, pool.of(entered, unit), recursion, pool), scale


def _located(copies: Copies) -> bool:
    """Whether locations tell its blocks apart. Those from one huge macro all have the same."""
    spread = [len(blocks) for keys in copies.frames.values() for blocks in keys.values()]
    return 0 < max(spread, default=0) <= MOST_COPIES
