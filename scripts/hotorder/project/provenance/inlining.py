"""Which of the reference's runs of a source function happen in which copy of it in the target.

The reference is the profiled build, and the target is the build that needs counts. Say that the
reference calls `g` 10 times from `f` and 30 times from `h`, and the target inlines it into `f`
alone. The inlined body then *takes* the 10 runs that came through its call, and the function `g` is
left with the other 30. Runs are also taken by a specialized clone, by a loop that replaced a
recursive call, and by a call that the optimizer deleted.

Each copy of a function's body, inlined or not, is an *inline context*. A set of runs (`Runs`) is a
fraction of each *run group*, the smallest set that the profile tells apart; see runs.py.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from hotorder.core.cfg import Source
from hotorder.core.profile import Scope
from hotorder.project.provenance.copies import CopyIndex
from hotorder.project.provenance.locations import InlineContext, LocationId
from hotorder.project.provenance.runs import ReferenceRuns, Runs, SourceCall, combined
from hotorder.project.provenance.trip_distribution import LoopTotals

MOST_ROUNDS = 12
"""Bounds the search for a fixed point, which functions inlined into each other only approach."""
DEEPEST_DELETED = 8
"""Through how many levels of calls a deleted call takes runs along. A recursion has no last one."""
DIGITS = 9
"""Fractions are rounded to so many digits, so that a group that is all taken leaves exactly 0."""


@dataclass
class RunAssignment:
    """Where runs go when one inline context of the target is entered with some of them."""

    runs: dict[InlineContext, Runs] = field(default_factory=dict)
    """The runs of it and of all that is inlined into it. Where they are unknown, it is absent."""
    taken: list[Runs] = field(default_factory=list)
    """Runs that no longer enter their function's own symbol, and so are not left to it."""
    tail_calls: dict[Source, list[Runs]] = field(default_factory=lambda: defaultdict(list))
    """The runs of recursive calls that became a jump back to an enclosing body, by its function."""
    cloned: dict[str, list[Runs]] = field(default_factory=lambda: defaultdict(list))
    """The runs of calls that now go to a specialized clone, by its symbol."""
    recursion: dict[InlineContext, LoopTotals] = field(default_factory=dict)
    """For each body that such jumps lead to, how often it is called and how often jumped to."""

    def include(self, inner: RunAssignment) -> None:
        self.runs |= inner.runs
        self.taken += inner.taken
        self.recursion |= inner.recursion
        for function, runs in inner.tail_calls.items():
            self.tail_calls[function] += runs
        for symbol, runs in inner.cloned.items():
            self.cloned[symbol] += runs


class Inlining:
    """Divides the reference's runs among the functions of the target and their inlined bodies."""

    def __init__(self, reference: ReferenceRuns, target: Sequence[CopyIndex]) -> None:
        self._reference = reference
        self._symbols: dict[Source, list[str]] = defaultdict(list)
        """The target's symbols for each source function, shortest first: `f` before `f.resume`."""
        for copies in sorted(target, key=lambda copies: len(copies.function.name)):
            self._symbols[copies.root.function].append(copies.function.name)
        several = (name for names in self._symbols.values() if len(names) > 1 for name in names)
        self._clones = {name for name in several if ".specialized." in name}
        """What IPSCCP's function specialization made for constant arguments. A clone that is the
        only symbol left of its function counts as the function itself."""
        self.entered: dict[CopyIndex, Runs] = {}
        """The runs with which each function of the target is called."""
        self.assignments: dict[CopyIndex, RunAssignment] = {}
        # A function has more inline contexts than one that was inlined into it, as a rule. So this
        # order visits those that take runs before those that are left with the rest.
        self._find_fixed_point(sorted(target, key=lambda copies: -len(copies.instructions)))

    def all_runs(self, target: CopyIndex) -> Runs:
        """The runs that a function would have if nothing took any.

        One source function may have several symbols, as coro-split makes `f`, `f.resume` and
        `f.destroy`. Each keeps the runs of its namesake in the reference, where `group.calling`
        says which symbol a group ran in. Runs in any other symbol go to the shortest name that is
        no clone. A clone gets them too, but only to rank its blocks should nothing call it.
        """
        name, symbols = target.function.name, self._symbols[target.root.function]
        main = next((symbol for symbol in symbols if symbol not in self._clones), None)
        return {
            group: 1
            for group in self._reference.groups(target.root.function)
            if (symbol := group.calling.copies.function.name) == name
            or (symbol not in symbols and (name == main or name in self._clones))
        }

    def assign(self, target: CopyIndex, inline: InlineContext, runs: Runs) -> RunAssignment:
        """Enter an inline context with `runs`, and pass them down to what is inlined into it.

        tailcallelim turns a recursive call into a jump to the top of the body:

            int gcd(int n, int m) { if (!m) return n; return gcd(m, n % m); }

        The body then also has the runs of the calls that `runs` made, those of the calls that they
        made, and so on. We follow two levels, and sum the geometric series of their ratio.
        If that does not converge, the first level alone is used.
        """
        result = self._assign_calls(target, inline, runs)
        if first := combined(result.tail_calls.pop(inline.function, ())):
            second = combined(self._assign_calls(target, inline, first).tail_calls[inline.function])
            ratio = sum(second.values()) / sum(first.values())
            looped = combined([first], 1 / (1 - ratio) if ratio < 1 else 1)
            result = self._assign_calls(target, inline, combined([runs, looped]))
            result.tail_calls.pop(inline.function, ())
            result.taken.append(looped)
            # The reference has an entry count only for a body that it did not inline.
            if all(group.inline is group.calling.copies.root for group in (*runs, *looped)):
                result.recursion[inline] = LoopTotals(_entries(runs), _entries(looped))
        return result

    def _find_fixed_point(self, target: Sequence[CopyIndex]) -> None:
        """Enter each function with the runs that the others leave to it, until nothing changes.

        What `f` takes from `g` depends on the runs of `f`, of which others may take some in turn.
        A clone is entered with just the runs of the calls that go to it.
        """
        taken_by: dict[CopyIndex, Runs] = defaultdict(dict)
        all_taken: Runs = defaultdict(float)
        offered: dict[CopyIndex, Runs] = {}
        groups = {copies: self.all_runs(copies) for copies in target}
        for _ in range(MOST_ROUNDS):
            before = dict(offered)
            for copies in target:
                if (name := copies.function.name) in self._clones:
                    callers = self.assignments.values()
                    left = combined(runs for c in callers for runs in c.cloned.get(name, ()))
                else:
                    left = {
                        g: 1 - all_taken[g] + taken_by[copies].get(g, 0) for g in groups[copies]
                    }
                if (left := _rounded(left)) != offered.get(copies):
                    offered[copies] = left
                    self._enter(copies, left)
                    now = _taken(self.assignments[copies])
                    for group, more in combined([now, combined([taken_by[copies]], -1)]).items():
                        all_taken[group] += more
                    taken_by[copies] = now
            if offered == before:
                return

    def _enter(self, target: CopyIndex, left: Runs) -> None:
        """Enter a function with the runs that other functions have `left` to it.

        A recursive function takes some of those itself, if it was inlined into itself or its tail
        call became a loop. Entered with the fraction x of a group, it takes `fixed + slope * x` of
        that group. The two must make up what is left, which we solve for x.
        """
        result = self.assign(target, target.root, left)
        taken = _taken(result)
        if own := [group for group in left if group in taken]:
            others = {group: fraction for group, fraction in left.items() if group not in taken}
            fixed = combined(self.assign(target, target.root, others).taken)
            slope = {g: (taken[g] - fixed[g]) / left[g] for g in own}
            # With more digits than usual, so that x and what it takes still add up to `left`.
            left = _rounded(others | {g: (left[g] - fixed[g]) / (1 + slope[g]) for g in own}, 15)
            result = self.assign(target, target.root, left)
        self.entered[target], self.assignments[target] = left, result

    def _assign_calls(self, target: CopyIndex, inline: InlineContext, runs: Runs) -> RunAssignment:
        """Find what became of each call made during `runs`: inlined, cloned, kept or missing."""
        result, called = RunAssignment({inline: runs}), self._reference.called(runs)

        def runs_of(location: LocationId, callee: Source) -> Runs | None:
            if (location, callee) in called or not runs:  # what never runs calls nothing
                return called.get((location, callee), {})
            if (location, None) in called:  # the optimizer made an indirect call direct
                return self._reference.through_pointer(runs, location, callee)
            return None  # unknown, as for a library's function whose body the reference lacks

        calls = Counter((call.location, call.callee) for call in target.calls.get(inline, ()))
        found = set[SourceCall]()
        for inner in target.inlined.get(inline, ()):
            found.add(source_call := (inner.call_location, inner.function))
            if (inlined := runs_of(*source_call)) is not None:
                # If loop-unroll copied the call, the inliner may take some copies and leave others.
                # Each call that is left then gets as many runs as all the inlined ones together.
                inlined = combined([inlined], 1 / (1 + calls[source_call]))
                result.taken.append(inlined)
                result.include(self.assign(target, inner, inlined))
        for location, callee, symbol, *_ in target.calls.get(inline, ()):
            if (location, callee) not in found and callee and symbol in self._clones:
                # A clone has only the runs that its calls bring, so unknown ones add nothing.
                result.cloned[symbol].append(cloned := runs_of(location, callee) or {})
                result.taken.append(cloned)
            found.add((location, callee))
        for (location, callee), missing in called.items():
            if not (callee and missing) or (location, callee) in found:
                continue
            # The target lacks this call here. It may have moved, as when simplifycfg merges two
            # calls into one with a new location, and then the callee keeps the runs. Otherwise a
            # recursive call became a jump, and any other was deleted. For a recursive call, only
            # a call that lost its location is a sign of a move: `fib` keeps one of its two calls.
            if any(outer.function == callee for outer in inline.outwards()):
                if callee not in target.unlocated_callees:
                    result.tail_calls[callee].append(missing)
            elif callee not in target.callees:
                result.taken += self._deleted(target, missing)
        return result

    def _deleted(self, target: CopyIndex, runs: Runs) -> list[Runs]:
        """The runs of a call that left no trace, as `square(3)` folds to 9, and of its own calls.

        A function that the target still calls is spared: that call may be what the inliner left.
        """
        levels = [runs]
        while len(levels) < DEEPEST_DELETED and levels[-1]:
            called = self._reference.called(levels[-1]).items()
            levels.append(combined(part for (_, f), part in called if f not in target.callees))
        return levels


def _entries(runs: Runs) -> float:
    """How many calls these runs are, rounded so that a whole number comes out whole."""
    return round(sum(part * g.calling.profile.blocks[0] for g, part in runs.items()), 6)


def _rounded(runs: Runs, digits: int = DIGITS) -> Runs:
    least = 10**-DIGITS
    return {group: round(fraction, digits) for group, fraction in runs.items() if fraction > least}


def _taken(assignment: RunAssignment) -> Runs:
    """What it takes from other copies.

    The reference's profile may be a static prediction, with the counts of one typical call of each
    function. Every copy may use those, so only the counts of a real run (`Scope.RUN`) are taken.
    """
    taken = combined(assignment.taken)
    return {g: part for g, part in taken.items() if g.calling.profile.scope is Scope.RUN}
