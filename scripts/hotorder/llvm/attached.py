"""The counts in a function's `!prof` metadata, which clang made from a sample profile."""

from collections import Counter

from hotorder.core.cfg import Edge
from hotorder.llvm import capi
from hotorder.llvm.capi import Handle
from hotorder.llvm.instrumented import Attached

_UNKNOWN = 2**64 - 1
"""The entry count of a function that has no samples."""


def attached_counts(module: Handle, function: Handle) -> Attached | None:
    c, kind = capi.library(), capi.metadata_kind(module, "prof")
    entries = capi.numbers(capi.global_metadata(module, function, kind))[:1]
    if entries in ([], [_UNKNOWN]):
        return None
    blocks = capi.blocks_of(function)
    index, counts = (
        {block: i for i, block in enumerate(blocks)},
        Counter[int | Edge]({0: entries[0]}),
    )
    targets = []
    for block in blocks:
        successors = capi.targets_of(block)
        weights = capi.numbers(c.LLVMGetMetadata(c.LLVMGetBasicBlockTerminator(block), kind))
        if len(weights) == len(successors) > 1:
            for successor, weight in zip(successors, weights, strict=True):
                counts[index[block], index[successor]] += weight
        for value in capi.chain(c.LLVMGetFirstInstruction(block), c.LLVMGetNextInstruction):
            is_call = c.LLVMIsACallInst(value) or c.LLVMIsAInvokeInst(value)
            if is_call and not c.LLVMIsAGlobalValue(c.LLVMGetCalledValue(value)):
                # After the kind of value profile and its total come pairs of a target and a count.
                pairs = capi.numbers(c.LLVMGetMetadata(value, kind))[2:]
                targets.append(dict(zip(pairs[::2], pairs[1::2], strict=True)))
    return Attached(counts, targets)
