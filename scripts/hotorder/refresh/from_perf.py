"""A snapshot from timer samples of the old build's machine code.

`machine.counts` has inferred how often each machine block ran. Those counts are measurements of the
IR blocks with the same source positions, and `flow.likelihood` finds the flow that explains them
best, for each inlined copy on its own. Where samples are few, the static predictor decides.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from math import sqrt
from typing import NamedTuple

from hotorder.core.cfg import Edge, reachable
from hotorder.core.errors import HotorderError
from hotorder.core.profile import Profile, total
from hotorder.flow.likelihood import BlockSum, Measurement, most_likely
from hotorder.flow.propagate import Probabilities
from hotorder.formats.profdata import Profdata, Record
from hotorder.llvm.demangle import readable
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.listing import Listing
from hotorder.llvm.site_kinds import CALL_TARGETS
from hotorder.llvm.symbols import FunctionKey
from hotorder.machine.cfg import MachineFunction
from hotorder.machine.copies import FunctionIndex, InlineCopy, copies_in
from hotorder.machine.counts import SampledFunction
from hotorder.machine.listing import listings
from hotorder.match.edited_functions import grouped
from hotorder.match.paths import CXX_LIBRARY, common_suffix
from hotorder.refresh.builds import Build
from hotorder.refresh.decisions import Decision
from hotorder.refresh.moves import Edit
from hotorder.refresh.predictions import Predictor, on_demand
from hotorder.refresh.recordings import SampledProgram
from hotorder.refresh.records import with_record
from hotorder.refresh.snapshot import Stage

POSITION_SPREAD = 0.35
"""Of a count that is carried by a source position of weight 1, as in `Measurement.spread`."""
ENTRY_SPREAD = 0.1
"""Of a machine function's entries, which are also those of its root."""
DOUBT = 0.2
"""The weight of an even guess beside the predictor's, which takes some edges never to run."""
UNWINDING = 1e-9
"""The probability of an exception. No sample bounds it, as the machine CFG has no such edge."""

type _Targets = Mapping[int, Mapping[str, float]]
"""For a block with an indirect call, how often call chains saw it reach each function."""


class _Placed(NamedTuple):
    copy: InlineCopy
    sampled: SampledFunction
    is_root: bool


def stage_of_program(
    program: SampledProgram, build: Build, predictor: Predictor, partial: bool
) -> Stage:
    index, found_at = FunctionIndex(build.functions), _source_finder(build)
    placed, roots, moved = list[_Placed](), dict[MachineFunction, Instrumented](), []
    for binary, sampled in program.functions.items():
        by_function = {each.function: each for each in sampled}
        for function, listing in listings(binary, [*by_function], found_at):
            copies = copies_in(function, listing, index)
            if copies and _has_moved(listing, copies[0].function):
                # GCC has another release of the C++ library, which is no edit of the program.
                moved += [function.name] * (CXX_LIBRARY not in listing.definitions[0][2])
            elif copies:
                roots[function] = copies[0].function
                placed += (_Placed(c, by_function[function], c is copies[0]) for c in copies)
    if moved and not partial:
        raise HotorderError(
            f"the binary is not of the old build: {len(moved)} sampled functions begin on other "
            f"lines, first {readable(moved[0])!r}; give --old the sources that it was built from"
        )
    if not placed:
        raise HotorderError("no function that has samples is in the old build")

    predict = on_demand(predictor, (each.copy.function for each in placed))
    prior = cache(lambda function: _probabilities(function, predict))
    graphs = [each.copy.function for each in placed]
    measurements = [m for number, each in enumerate(placed) for m in _measurements(number, each)]
    profiles = most_likely(graphs, [*map(prior, graphs)], measurements, inlined=_inlined(placed))

    targets, records = _call_targets(placed, roots), dict[FunctionKey, Record]()
    for own, numbers in grouped(range(len(graphs)), graphs.__getitem__).items():
        profile = total([profiles[number] for number in numbers]).scaled(program.period)
        records[own.key] = _record(own, profile, targets[own])
    used = [each.sampled for each in placed if each.is_root]
    return Stage(Profdata([":ir"], records), build, program.sampling(used))


def _record(function: Instrumented, profile: Profile, targets: _Targets) -> Record:
    """Samples tell nothing of a `select`, nor of the size of a memory operation."""

    def outcomes(decision: Decision) -> dict[str, float]:
        seen = targets.get(decision.block, {}) if decision.kind[0] == CALL_TARGETS else {}
        return {name: count / sum(seen.values()) for name, count in seen.items()}

    return with_record(Edit(function), profile, frozenset(), outcomes, {}).record


def _source_finder(build: Build) -> Callable[[str], str]:
    """The sources may have moved since the binary was built."""
    files = {file for function in build.functions for *_, file in function.listing.definitions}
    by_name = grouped(sorted(files), os.path.basename)
    return lambda file: max(
        by_name[os.path.basename(file)], key=lambda ours: common_suffix(ours, file), default=file
    )


def _has_moved(listing: Listing, function: Instrumented) -> bool:
    return len({listing.first_line, function.listing.first_line} - {0}) > 1


def _probabilities(
    function: Instrumented, predict: Callable[[Instrumented], Profile]
) -> Probabilities:
    def of(block: int, targets: Sequence[int]) -> list[float]:
        if len(targets) < 2:
            return [1] * len(targets)
        shares = (share + DOUBT / len(targets) for share in predict(function).shares(block))
        unwinds = (function.listing.bodies[target][0][0] == "landingpad" for target in targets)
        return [UNWINDING if it else share for share, it in zip(shares, unwinds, strict=True)]

    return [of(block, targets) for block, targets in enumerate(function.successors)]


def _measurements(number: int, placed: _Placed) -> Iterator[Measurement]:
    """Each is in the samples that its machine blocks should draw, which say how sure it is."""
    (copy, (_, profile, times, _), is_root), function = placed, placed.copy.function
    reached = reachable([0], function.successors.__getitem__)

    def count(item: int | Edge) -> float:
        return profile.blocks[item] if isinstance(item, int) else profile.edges[item]

    for (blocks, terms), weight in copy.same.items():
        runs = sum(sign * count(item) for item, sign in terms)
        drawn = sum(count(item) * times[item].cost for item, _ in terms if isinstance(item, int))
        if runs > 0 and (live := blocks & reached):
            sum_of = {(number, block): drawn / runs for block in live}
            yield Measurement(sum_of, drawn, POSITION_SPREAD / sqrt(weight))
    if is_root:
        drawn = sum(time.samples for time in times)
        yield Measurement({(number, 0): drawn / profile.blocks[0]}, drawn, ENTRY_SPREAD)


def _inlined(placed: Sequence[_Placed]) -> dict[int, BlockSum]:
    numbers = {each.copy: number for number, each in enumerate(placed)}
    return {
        number: {(numbers[copy.caller], block): 1 for block in copy.call_blocks}
        for copy, number in numbers.items()
        if copy.caller and copy.call_blocks
    }


def _call_targets(
    placed: Sequence[_Placed], roots: Mapping[MachineFunction, Instrumented]
) -> Mapping[Instrumented, _Targets]:
    targets = defaultdict[Instrumented, dict[int, dict[str, float]]](dict)
    for copy, sampled, _ in placed:
        for address in copy.calls.keys() & sampled.targets:
            for block, callee in product(copy.calls[address], sampled.targets[address]):
                if callee in roots:
                    seen = targets[copy.function].setdefault(block, defaultdict(float))
                    seen[roots[callee].key.name] += sampled.targets[address][callee]
    return targets
