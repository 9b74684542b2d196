"""How each decision in the source went in the old run, summed over all copies of it.

A *decision* is a branch, a `select` or a value-profiling site (an indirect call, the size of a
`memcpy`). Its *outcomes* are a branch's successors, by position, or the values that a site saw.

A decision of the new build that matches nothing in the old version of its own function may still
have run elsewhere, because LLVM inlines small functions before it places counters:

      static int clamp(int x) { if (x > MAX) ... }   // already inlined into f, where it ran
    + void g(void) { clamp(y); }                     // g's copy can borrow the probabilities

Decisions are looked up by their `Names` (see `llvm.instrumented`), which come from source text:
first by the name that includes the calls through which it was inlined, then by those without.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from hotorder.llvm.instrumented import Instrumented, Names, ValueSite, line_of
from hotorder.llvm.site_kinds import SELECT
from hotorder.refresh.counts import ProfiledFunction


class Decision(NamedTuple):
    block: int
    names: Names
    kind: tuple[int, int]
    """Only decisions of one kind are compared. For a site this is its `ValueSite.kind` and 2. For
    a branch it is `SELECT` and the number of successors, so that a two-way branch and a `select`
    are of one kind: SimplifyCFG may make either of the same `if`. The 2 has no other purpose."""
    inverted: bool
    """See `Criterion.inverted`. instcombine swaps the outcomes of a comparison as it likes."""

    @property
    def keys(self) -> list[tuple[object, str]]:
        """What to look it up by. When SimplifyCFG makes a `select`, its condition may get the
        column of the whole `if`, so the last key is its comparison anywhere on the line."""
        on_line = [" ".join([*name.split()[:2], line_of(self.names)]) for name in self.names[1:2]]
        return [(self.kind, name) for name in (*self.names, *on_line)]

    def outcome(self, own: str) -> str:
        """From the numbers of its own outcomes to those that all copies agree on, or back."""
        return str(1 - int(own)) if self.inverted else own


type Borrow = Callable[[Decision], dict[str, float]]
"""Gives the probability of each outcome that the same source text had in the old run, if it ran."""


def branch_decision(function: Instrumented, block: int) -> Decision:
    kind, condition = (SELECT, len(function.successors[block])), function.conditions.get(block)
    return Decision(block, function.decisions[block], kind, bool(condition and condition.inverted))


def site_decision(function: Instrumented, site: ValueSite) -> Decision:
    names = function.names(site.condition)
    return Decision(site.block, names, (site.kind, 2), site.condition.inverted)


class DecisionCounts:
    """The outcomes of the decisions in some old `functions`, or in the `wanted` blocks of them."""

    def __init__(
        self,
        functions: Collection[ProfiledFunction],
        wanted: Callable[[Instrumented, int], bool] = lambda function, block: True,
    ) -> None:
        self._functions, self._wanted = functions, wanted

    @cached_property
    def _counts(self) -> dict[tuple[object, str], tuple[float, Counter[str]]]:
        """The runs and the outcomes by kind and name. Most refreshes need few, or none."""
        counts: dict[tuple[object, str], tuple[float, Counter[str]]] = {}
        for old in (each for each in self._functions if any(each.profile.blocks)):
            for decision, runs, outcomes in _observed(old):
                agreed = {decision.outcome(own): count for own, count in outcomes.items()}
                for key in decision.keys if self._wanted(old.function, decision.block) else ():
                    before, seen = counts.get(key) or (0, Counter())
                    seen.update(agreed)
                    counts[key] = before + runs, seen
        return counts

    def probabilities(self, decision: Decision) -> dict[str, float]:
        """Of each outcome, by the first of the decision's names that ran. Empty if none ran."""
        runs, outcomes = self._first_that_ran(decision)
        return {decision.outcome(outcome): count / runs for outcome, count in outcomes.items()}

    def runs(self, decision: Decision) -> float:
        """How often it was executed, by the first of its names that ran."""
        return self._first_that_ran(decision)[0]

    def before(self, others: DecisionCounts) -> Borrow:
        """How the same source text went in these functions, or failing that in the `others`."""
        return lambda decision: self.probabilities(decision) or others.probabilities(decision)

    def _first_that_ran(self, decision: Decision) -> tuple[float, Mapping[str, int]]:
        return next(filter(None, map(self._counts.get, decision.keys)), (0, {}))


def _observed(old: ProfiledFunction) -> Iterator[tuple[Decision, float, Mapping[str, float]]]:
    """Each decision of a function, how often it ran, and how often it had each outcome."""
    function, profile = old.function, old.profile
    for block in (block for block in function.conditions if profile.blocks[block]):
        taken = {str(i): profile.edges[block, v] for i, v in enumerate(function.successors[block])}
        if runs := sum(taken.values()):
            yield branch_decision(function, block), runs, taken
    for site in (site for site in function.sites if profile.blocks[site.block]):
        runs, seen = profile.blocks[site.block], old.value_counts(site)
        # A `select` counts only its true outcome, "0". The rest of its runs are the false one.
        false = {"1": max(runs - seen["0"], 0)} if site.kind == SELECT else {}
        yield site_decision(function, site), runs, {**seen, **false}
