"""Writing a profile into IR as the `!prof` metadata that `-fprofile-use` would leave."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from operator import neg
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.core.files import replacing
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile, Profiles, Scope, align
from hotorder.llvm import capi
from hotorder.llvm.capi import Handle
from hotorder.llvm.read import read_module

LARGEST_WEIGHT = 2**32 - 1
LARGEST_COUNT = 2**63 - 1
FRACTION_WEIGHT = 2**24
"""What the larger side of a branch with fractional counts is scaled up to."""
PERCENTILES = (1, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 99.9, 99.99, 99.999, 99.9999)
"""Those that LLVM's profile summary lists."""
_SUMMARY = b"ProfileSummary"
_ENTRY_COUNT = {Scope.RUN: "function_entry_count", Scope.CALL: "synthetic_function_entry_count"}


class _I32(NamedTuple):
    value: int


type _Metadata = str | int | _I32 | list[_Metadata]


def annotate(module: Path, profiles: Profiles, output: Path) -> None:
    """Save `module` with branch weights, entry counts and a profile summary.

    A function whose counts are of one call may be hot or cold. Its entry count is marked
    synthetic, so LLVM uses its branch weights and does not optimize it for size, and it has no
    part in the summary. A prediction therefore gets no summary.
    """
    profiles = align(profiles, read_module(module), f"the profile is not that of {module}")
    counted = {name: p for name, p in profiles.items() if p.scope is Scope.RUN}
    with capi.parsed(module) as ir, replacing(output) as draft:
        c = capi.library()
        if c.LLVMGetModuleFlag(ir, _SUMMARY, len(_SUMMARY)):
            raise HotorderError(f"{module} already carries a profile; annotate a build without one")
        context = c.LLVMGetModuleContext(ir)

        kind = partial(capi.metadata_kind, ir)

        def attach(block: Handle, name: str, item: _Metadata) -> None:
            node = c.LLVMMetadataAsValue(context, _metadata(context, item))
            c.LLVMSetMetadata(c.LLVMGetBasicBlockTerminator(block), kind(name), node)

        for function, profile in zip(capi.definitions(ir), profiles.values(), strict=True):
            entries: _Metadata = [_ENTRY_COUNT[profile.scope], _whole(profile.blocks[0])]
            c.LLVMGlobalSetMetadata(function, kind("prof"), _metadata(context, entries))
            for block, weights in _branches(function, profile):
                attach(block, "prof", ["branch_weights", *map(_I32, weights)])
            for block, weight in _irreducible_headers(function, profile):
                attach(block, "irr_loop", ["loop_header_weight", weight])
        if counted:
            summary = _metadata(context, _summary(counted))
            c.LLVMAddModuleFlag(ir, c.LLVMModuleFlagBehaviorError, _SUMMARY, len(_SUMMARY), summary)
        capi.write(ir, draft)


def branch_weights(counts: Sequence[float]) -> list[int]:
    """Whole numbers of 32 bits in the ratio of `counts`. Only a count of 0 gives 0.

    >>> branch_weights([7, 0]), branch_weights([2**40, 1]), branch_weights([0.5, 0.125])
    ([7, 0], [4294967295, 1], [16777216, 4194304])
    """
    most = max(counts)
    top = most if all(count % 1 == 0 for count in counts) else max(most, FRACTION_WEIGHT)
    top = min(top, LARGEST_WEIGHT)
    return [max(round(count / most * top), 1) if count else 0 for count in counts]


def _irreducible_headers(function: Handle, profile: Profile) -> Iterator[tuple[Handle, int]]:
    """A weight for each block that LLVM may take for a header of a loop with several entrances.

    Block frequency analysis shares such a loop's flow among its headers by these weights, and
    evenly without them. It ignores the weight of a block that is no header.
    """
    graph = profile.graph
    blocks = {block for loop in find_loops(graph).irreducible(graph) for block in loop.blocks}
    joins = sorted(block for block in blocks if len(graph.predecessors[block]) > 1)
    if any(counts := [profile.blocks[block] for block in joins]):
        handles = capi.blocks_of(function)
        yield from zip((handles[block] for block in joins), branch_weights(counts), strict=True)


def _branches(function: Handle, profile: Profile) -> Iterator[tuple[Handle, list[int]]]:
    """The weights of each branch that ran. Cases that share a target share its count."""
    blocks = capi.blocks_of(function)
    index = {block: number for number, block in enumerate(blocks)}
    for u, block in enumerate(blocks):
        targets = [index[target] for target in capi.targets_of(block)]
        cases = Counter(targets)
        counts = [profile.edges[u, v] / cases[v] for v in targets]
        if len(counts) > 1 and any(counts):
            yield block, branch_weights(counts)


def _summary(profiles: Profiles) -> _Metadata:
    """The totals, and for each percentile the least count of the blocks that make it up."""
    entries = [_whole(profile.blocks[0]) for profile in profiles.values()]
    inner = [_whole(count) for profile in profiles.values() for count in profile.blocks[1:]]
    counts = sorted(entries + inner, reverse=True)
    sums = list(accumulate(counts))

    def percentile(cutoff: int) -> _Metadata:
        least = counts[bisect_left(sums, sums[-1] * cutoff // 1_000_000)]
        return [_I32(cutoff), least, _I32(bisect_right(counts, -least, key=neg))]

    return [
        ["ProfileFormat", "InstrProf"],
        ["TotalCount", min(sums[-1], LARGEST_COUNT)],
        ["MaxCount", counts[0]],
        ["MaxInternalCount", max(inner, default=0)],
        ["MaxFunctionCount", max(entries)],
        ["NumCounts", len(counts)],
        ["NumFunctions", len(entries)],
        ["DetailedSummary", [percentile(round(p * 10_000)) for p in PERCENTILES]],
    ]


def _whole(count: float) -> int:
    return min(max(round(count), 1), LARGEST_COUNT) if count else 0


def _metadata(context: Handle, item: _Metadata) -> Handle:
    c = capi.library()
    if isinstance(item, list):
        fields = [_metadata(context, field) for field in item]
        return int(c.LLVMMDNodeInContext2(context, fields, len(fields)))
    if isinstance(item, str):
        return int(c.LLVMMDStringInContext2(context, item.encode(), len(item)))
    bits, value = (32, item.value) if isinstance(item, _I32) else (64, item)
    constant = c.LLVMConstInt(c.LLVMIntTypeInContext(context, bits), value, False)
    return int(c.LLVMValueAsMetadata(constant))
