"""A profile together with the code that it counts, which is all that `refresh` needs of the past.

Every kind of input is brought into this form (`inputs`), and every kind of output is made from it.
`snapshot_file` stores it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.core.profile import Kind, Profiles
from hotorder.formats.profdata import Profdata, Record
from hotorder.llvm.demangle import readable
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View
from hotorder.refresh.builds import Build
from hotorder.refresh.counts import ProfiledFunction
from hotorder.refresh.pairing import FunctionPairing
from hotorder.refresh.report import Sampling

LARGEST_COUNT = 2**63


class Stage(NamedTuple):
    """The records of a profile, and the build that they were counted on."""

    profile: Profdata
    build: Build
    sampling: Sampling | None = None
    """If they were inferred from timer samples."""

    def pairing(self) -> FunctionPairing:
        """Of the profile with its own build."""
        return FunctionPairing(self.profile, self.build, Build(self.build.view))

    def profiled(self) -> list[ProfiledFunction]:
        """The functions whose counts are known."""
        return list(self.pairing().old_profiles.values())

    def profiles(self) -> Profiles:
        """The same by name. Of the copies of an inline function, the hottest stands for all."""
        kind = Kind.SAMPLED if self.sampling or self.build.view is View.SAMPLE else Kind.MEASURED
        rising = sorted(self.profiled(), key=lambda each: max(each.profile.blocks))
        named = {each.function.key.name: replace(each.profile, kind=kind) for each in rising}
        return dict(sorted(named.items()))


type Snapshot = Sequence[Stage]
"""One stage, or two for a context-sensitive profile."""


def kind_of(snapshot: Snapshot) -> str:
    """The kind that clang reads in the place of the profile that a snapshot was taken from."""
    view = snapshot[-1].build.view
    return View.IR if view in (View.SOURCE, View.MODULE) else view


def merged(snapshots: Sequence[Snapshot], weights: Sequence[float]) -> Snapshot:
    """The sum of snapshots of one build, each multiplied by its weight."""
    ways = [
        [(s.build.view, s.build.pipeline, s.profile.header) for s in each] for each in snapshots
    ]
    for number, way in enumerate(ways[1:], start=2):
        if way != ways[0]:
            raise HotorderError(
                f"snapshots 1 and {number} are of different kinds of profile, compilers or levels; "
                "refresh both for one build, and merge the results"
            )
    return [_merged_stage(stages, weights) for stages in zip(*snapshots, strict=True)]


def _merged_stage(stages: Sequence[Stage], weights: Sequence[float]) -> Stage:
    functions: dict[FunctionKey, Instrumented] = {}
    records: dict[FunctionKey, Record] = {}
    for number, (stage, weight) in enumerate(zip(stages, weights, strict=True), start=1):
        earlier = {(key.name, f.source): f for key, f in functions.items() if not f.inline}
        for function in stage.build.functions:
            other = functions.get(function.key) or earlier.get((function.key.name, function.source))
            if other and not (other.shape == function.shape and other.has_code_of(function)):
                raise HotorderError(
                    f"snapshot {number} is of other sources than those before it: "
                    f"{readable(function.key.name)!r} differs; refresh both for one build, and "
                    "merge the results"
                )
            functions.setdefault(function.key, function)
        for key, record in stage.profile.records.items():
            records[key] = _added(records.get(key), record, weight)
    vtables = sorted({name for stage in stages for name in stage.build.vtables})
    build = stages[0].build._replace(functions=[*functions.values()], vtables=vtables)
    return Stage(stages[0].profile._replace(records=records), build, _added_samples(stages))


def _added_samples(stages: Sequence[Stage]) -> Sampling | None:
    if not (parts := [stage.sampling for stage in stages if stage.sampling]):
        return None
    used = sum(part.used for part in parts)
    sparse = sum(part.sparse * part.used for part in parts) / used
    return Sampling(sum(part.samples for part in parts), used, sparse)


def _added(total: Record | None, record: Record, weight: float) -> Record:
    if record.is_pseudo or (total and total.is_pseudo):  # "hot" or "warm" is no number
        return total if total and total.is_pseudo else record
    if weight * max(record.counters) >= LARGEST_COUNT:
        raise HotorderError("the weighted counts are too large")
    record = record.scaled(*weight.as_integer_ratio())
    if not total:
        return record
    values = {
        kind: [
            Counter(one) + Counter(other)
            for one, other in zip_longest(total.values.get(kind, ()), record.values.get(kind, ()))
        ]
        for kind in sorted({*total.values, *record.values})
    }
    return Record([a + b for a, b in zip(total.counters, record.counters, strict=True)], values)
