"""What the old run says of each decision in the source, wherever inlining put its copies."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from hotorder.core.calls import call_counts
from hotorder.core.profile import Profile
from hotorder.formats.profdata import CALL_TARGETS, Record
from hotorder.llvm.instrumented import SELECT, Instrumented, Names, ValueSite
from hotorder.refresh.counts import to_profile


class Measured(NamedTuple):
    """A function with its record, and the counts that follow from that."""

    function: Instrumented
    record: Record
    profile: Profile
    guessed_blocks: frozenset[int] = frozenset()
    guessed_counters: frozenset[int] = frozenset()

    @classmethod
    def of(cls, function: Instrumented, record: Record) -> "Measured":
        return cls(function, record, to_profile(function, record))

    def seen(self, site: ValueSite) -> Mapping[str, float]:
        """How often a site saw each value. A `select` sees what a branch of two arms does."""
        if site.kind == SELECT:
            return {"0": self.record.counters[site.number]}
        sites = self.record.values.get(site.kind, [])
        return sites[site.number] if site.number < len(sites) else {}

    def calls(self, names: Mapping[str, str], guessed: bool = False) -> Counter[str]:
        """How often it calls each function, directly or not, under their new `names`.

        These are the calls of the blocks whose counts are `guessed`, or else of the others.
        """
        direct = (s for s in self.function.calls if (s.block in self.guessed_blocks) == guessed)
        made: list[Mapping[str, float]] = [call_counts(direct, self.profile)]
        for site in self.function.sites:
            if site.kind == CALL_TARGETS and (site.block in self.guessed_blocks) == guessed:
                made.append(self.seen(site))
        calls = Counter[str]()
        for callee, count in (pair for callees in made for pair in callees.items()):
            calls[names.get(callee, callee)] += int(count)
        return calls


type Topic = tuple[int, int]
"""A kind of site and 2, or `SELECT` and the number of a branch's arms."""


class Evidence:
    """The outcomes of the decisions in some functions, summed by each of their names."""

    def __init__(
        self,
        functions: Iterable[Measured],
        wanted: Callable[[Instrumented, int], bool] = lambda function, block: True,
    ) -> None:
        self._runs: dict[tuple[Topic, str], float] = defaultdict(float)
        self._outcomes: dict[tuple[Topic, str], Counter[str]] = defaultdict(Counter)
        for measured in functions:
            for block, topic, names, runs, outcomes in _decisions(measured):
                for name in names if runs and wanted(measured.function, block) else ():
                    self._runs[topic, name] += runs
                    self._outcomes[topic, name].update(outcomes)

    def shares(self, topic: Topic, names: Names) -> dict[str, float] | None:
        """Each outcome's share of the runs, by the most specific name that ever ran."""
        for key in ((topic, name) for name in names):
            if runs := self._runs.get(key):
                return {outcome: count / runs for outcome, count in self._outcomes[key].items()}
        return None

    def runs(self, topic: Topic, names: Names) -> float:
        return next(filter(None, (self._runs.get((topic, name)) for name in names)), 0)


def _decisions(
    measured: Measured,
) -> Iterator[tuple[int, Topic, Names, float, Mapping[str, float]]]:
    function, profile = measured.function, measured.profile
    for block, names in enumerate(function.decisions):
        arms = {str(i): profile.edges[block, v] for i, v in enumerate(function.successors[block])}
        yield block, (SELECT, len(arms)), names, sum(arms.values()), arms
    for site in function.sites:
        runs, seen = profile.blocks[site.block], measured.seen(site)
        rest = {"1": max(runs - seen["0"], 0)} if site.kind == SELECT else {}
        yield site.block, (site.kind, 2), site.names, runs, {**seen, **rest}
