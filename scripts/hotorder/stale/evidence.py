"""What the old run says of each decision in the source, wherever inlining put its copies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from hotorder.core.profile import Profile
from hotorder.llvm.counters import SELECT, Counted, Names, Site
from hotorder.llvm.profdata import CALL_TARGETS, Record
from hotorder.stale.counts import to_profile


class Measured(NamedTuple):
    """A function with its record, and the counts that follow from that."""

    function: Counted
    record: Record
    profile: Profile

    @classmethod
    def of(cls, function: Counted, record: Record) -> "Measured":
        return cls(function, record, to_profile(function, record))

    def seen(self, site: Site) -> Mapping[str, float]:
        """How often a site saw each value. A `select` sees what a branch of two arms does."""
        if site.kind == SELECT:
            return {"0": self.record.counters[site.number]}
        sites = self.record.values.get(site.kind, [])
        return sites[site.number] if site.number < len(sites) else {}

    def calls(self, names: Mapping[str, str]) -> Counter[str]:
        """How often it calls each function, directly or not, under their new `names`."""
        calls = Counter[str]()
        for block, callee in self.function.calls:
            calls[names.get(callee, callee)] += int(self.profile.blocks[block])
        for targets in self.record.renamed(names).values.get(CALL_TARGETS, ()):
            calls.update(targets)
        return calls


type Topic = tuple[int, int]
"""A kind of site and 2, or `SELECT` and the number of a branch's arms."""


class Evidence:
    """The outcomes of the decisions in some functions, summed by each of their names."""

    def __init__(self, functions: Iterable[Measured]) -> None:
        self._runs: dict[tuple[Topic, str], float] = defaultdict(float)
        self._outcomes: dict[tuple[Topic, str], Counter[str]] = defaultdict(Counter)
        for measured in functions:
            for topic, names, runs, outcomes in _decisions(measured):
                for name in names if runs else ():
                    self._runs[topic, name] += runs
                    self._outcomes[topic, name].update(outcomes)

    def shares(self, topic: Topic, names: Names) -> dict[str, float] | None:
        """Each outcome's share of the runs, by the most specific name that ever ran."""
        for key in ((topic, name) for name in names):
            if runs := self._runs.get(key):
                return {outcome: count / runs for outcome, count in self._outcomes[key].items()}
        return None


def _decisions(measured: Measured) -> Iterator[tuple[Topic, Names, float, Mapping[str, float]]]:
    function, _, profile = measured
    for block, names in enumerate(function.decisions):
        arms = {str(i): profile.edges[block, v] for i, v in enumerate(function.successors[block])}
        yield (SELECT, len(arms)), names, sum(arms.values()), arms
    for site in function.sites:
        runs, seen = profile.blocks[site.block], measured.seen(site)
        rest = {"1": max(runs - seen["0"], 0)} if site.kind == SELECT else {}
        yield (site.kind, 2), site.names, runs, {**seen, **rest}
