"""How each decision in the source went in the old run, summed over all copies of it.

A *decision* is a branch, a `select` or a value-profiling site (an indirect call, the size of a
`memcpy`). Its *outcomes* are a branch's successors, by position, or the values that a site saw.

A decision of the new build that matches nothing in the old version of its own function may still
have run elsewhere, because LLVM inlines small functions before it places counters:

      static int clamp(int x) { if (x > MAX) ... }   // already inlined into f, where it ran
    + void g(void) { clamp(y); }                     // g's copy can borrow the probabilities

Decisions are looked up by their `Names` (see `llvm.instrumented`), which come from source text:
first by the name that includes the calls through which it was inlined, then by the one without.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from hotorder.llvm.instrumented import SELECT, Instrumented, Names, ValueSite
from hotorder.refresh.counts import ProfiledFunction


class Decision(NamedTuple):
    block: int
    names: Names
    kind: tuple[int, int]
    """Only decisions of one kind are compared. For a site this is its `ValueSite.kind` and 2. For
    a branch it is `SELECT` and the number of successors, so that a two-way branch and a `select`
    are of one kind: SimplifyCFG may make either of the same `if`. The 2 has no other purpose."""


def branch_decision(function: Instrumented, block: int) -> Decision:
    return Decision(block, function.decisions[block], (SELECT, len(function.successors[block])))


def site_decision(site: ValueSite) -> Decision:
    return Decision(site.block, site.names, (site.kind, 2))


class DecisionCounts:
    """The outcomes of the decisions in some old `functions`, or in the `wanted` blocks of them."""

    def __init__(
        self,
        functions: Iterable[ProfiledFunction],
        wanted: Callable[[Instrumented, int], bool] = lambda function, block: True,
    ) -> None:
        self._runs: dict[tuple[object, str], float] = defaultdict(float)
        self._outcomes: dict[tuple[object, str], Counter[str]] = defaultdict(Counter)
        for old in functions:
            for (block, names, kind), runs, outcomes in _observed(old):
                for name in names if runs and wanted(old.function, block) else ():
                    self._runs[kind, name] += runs
                    self._outcomes[kind, name].update(outcomes)

    def probabilities(self, decision: Decision) -> dict[str, float]:
        """Of each outcome, by the first of the decision's names that ran. Empty if none ran."""
        for key in ((decision.kind, name) for name in decision.names):
            if runs := self._runs.get(key):
                return {outcome: count / runs for outcome, count in self._outcomes[key].items()}
        return {}

    def runs(self, decision: Decision) -> float:
        """How often it was executed, by the first of its names that ran."""
        return next(filter(None, (self._runs.get((decision.kind, n)) for n in decision.names)), 0)


def _observed(old: ProfiledFunction) -> Iterator[tuple[Decision, float, Mapping[str, float]]]:
    """Each decision of a function, how often it ran, and how often it had each outcome."""
    function, profile = old.function, old.profile
    for block in (block for block, names in enumerate(function.decisions) if names):
        taken = {str(i): profile.edges[block, v] for i, v in enumerate(function.successors[block])}
        yield branch_decision(function, block), sum(taken.values()), taken
    for site in function.sites:
        runs, seen = profile.blocks[site.block], old.value_counts(site)
        # A `select` counts only its true outcome, "0". The rest of its runs are the false one.
        false = {"1": max(runs - seen["0"], 0)} if site.kind == SELECT else {}
        yield site_decision(site), runs, {**seen, **false}
