"""A snapshot from a sample profile, which has a count for each line and discriminator.

clang can attach such a profile itself, but only after SimplifyCFG has folded many branches, whose
counts are then lost. So the counts are fitted to the blocks that the front end emits.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping

from hotorder.flow.constraints import SoftConstraint
from hotorder.flow.fit import fit
from hotorder.formats.profdata import Profdata, Record
from hotorder.formats.sample import FunctionSamples
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.site_kinds import CALL_TARGETS
from hotorder.llvm.symbols import plain_symbol
from hotorder.refresh.builds import Build
from hotorder.refresh.counts import edge_record, no_evidence
from hotorder.refresh.outputs import line_locations
from hotorder.refresh.snapshot import Stage

ENTRY_WEIGHT = 0.5
"""Beside the count of a block, which weighs 1. Many tools only estimate a function's entries."""


def stage_of_samples(samples: Mapping[str, FunctionSamples], build: Build) -> Stage:
    """A function without samples gets no record: it is unknown, and not cold.

    Samples go by symbol, so the static functions of one name share theirs evenly.
    """
    namesakes = Counter(function.key.symbol for function in build.functions)
    by_name = {plain_symbol(name): each for name, each in samples.items()}
    names = {name: f.key.name for f in build.functions for name in _names(f)}
    records = {
        function.key: _record(function, by_name[name], names).scaled(
            1, namesakes[function.key.symbol]
        )
        for function in build.functions
        for name in _names(function)
        if name in by_name
    }
    return Stage(Profdata([], records), build)


def _names(function: Instrumented) -> tuple[str, str]:
    """Its symbol, and the number that stands for that after `llvm-profdata --use-md5`."""
    md5 = hashlib.md5(function.name.encode(), usedforsecurity=False)
    return function.key.symbol, str(int.from_bytes(md5.digest()[:8], "little"))


def _record(function: Instrumented, samples: FunctionSamples, names: Mapping[str, str]) -> Record:
    """As in clang, a block has the count of its hottest location, and a jump's does not count."""
    where = line_locations(function.listing)
    known = [SoftConstraint({0: 1}, samples.entries, ENTRY_WEIGHT)] if samples.entries else []
    for block, body in enumerate(function.listing.bodies):
        located = (where[at] for operation, _, at in body if at is not None and operation != "jump")
        if counts := [samples.counts[each] for each in located if each in samples.counts]:
            known.append(SoftConstraint({block: 1}, max(counts), 1))
    targets = []
    for at in (site.condition.location for site in function.sites):
        seen = {} if at is None else samples.callees.get(where[at], {})
        plain = {plain_symbol(callee): count for callee, count in seen.items()}
        targets.append({names[callee]: plain[callee] for callee in plain if callee in names})
    profile = fit(function, [*known, *no_evidence(function)])
    return edge_record(profile, {CALL_TARGETS: targets} if targets else {})
