"""An exact edge profiler that changes no CFG.

Each block adds one to the counter of the edge that it was entered by, chosen by a phi. A block's
count is then a sum of counters and rests on no conservation law, so it is right when a callee
calls `exit` or `longjmp`, and edges that cannot be split need no special case.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from hotorder.core.cfg import Graph
from hotorder.core.profile import Kind, Profile, Profiles
from hotorder.llvm import capi, tools
from hotorder.llvm.capi import Handle

RUNTIME = Path(__file__).with_suffix(".c")
COUNTER_BYTES = 8


def instrument(path: Path, executable: Path, ldflags: Sequence[str] = ()) -> int:
    """Link the module at `path` into an executable that counts. Returns a counter file's size.

    After one word for the runtime, each function has a counter for its entry and one for each edge.
    """
    with capi.parsed(path) as module, tempfile.TemporaryDirectory() as folder:
        capi.library().LLVMStripModuleDebugInfo(module)
        size = _add_counters(module)
        counting = Path(folder, "counting.bc")
        capi.write(module, counting)
        # Even the code generator's -O1 can change what a program with undefined behaviour does.
        sources: list[str | Path] = [counting, "-xc", RUNTIME, "-xnone"]
        own = tools.library_folder()  # in a conda environment, zlib and libstdc++ lie there
        libraries = [*ldflags, "-lm", "-pthread", f"-L{own}", "-rpath", str(own)]
        driver = "clang++" if _is_cpp(module) else "clang"
        tools.run(driver, "-w", "-O0", *sources, "-o", executable, *libraries)
    return size


def to_profiles(graphs: Mapping[str, Graph], counters: Sequence[int]) -> Profiles:
    """What the counters of one run say. `graphs` are the module's functions, in its order."""
    counts = iter(counters)
    profiles = {
        name: Profile.of_edges(graph, next(counts), dict(zip(graph.edges, counts, strict=False)))
        for name, graph in graphs.items()
    }
    return {name: replace(profile, kind=Kind.MEASURED) for name, profile in profiles.items()}


def _is_cpp(module: Handle) -> bool:
    c = capi.library()
    symbols = capi.chain(c.LLVMGetFirstFunction(module), c.LLVMGetNextFunction)
    return any(capi.name_of(symbol).startswith(("_Z", "__cxa_", "__gxx_")) for symbol in symbols)


def _add_counters(module: Handle) -> int:
    c = capi.library()
    context = c.LLVMGetModuleContext(module)
    word, pointer = c.LLVMInt64TypeInContext(context), c.LLVMPointerTypeInContext(context, 0)
    signature = c.LLVMFunctionType(pointer, [], 0, False)
    get_counters = c.LLVMAddFunction(module, b"__hotorder_counters", signature)
    builder, one = c.LLVMCreateBuilderInContext(context), c.LLVMConstInt(word, 1, False)
    numbers = (c.LLVMConstInt(word, number, False) for number in count(1))

    for function in capi.definitions(module):
        _forget_purity(function)
        counters = 0
        for block, ways in _entrances(function, numbers).items():
            first = c.LLVMGetFirstInstruction(block)
            sources, indices = zip(*ways, strict=True)
            index = indices[0]
            if len(ways) > 1:
                c.LLVMPositionBuilderBefore(builder, first)
                index = c.LLVMBuildPhi(builder, word, b"")
                c.LLVMAddIncoming(index, indices, sources, len(ways))
            while capi.OPCODES[c.LLVMGetInstructionOpcode(first)] in ("phi", "landingpad"):
                first = c.LLVMGetNextInstruction(first)
            c.LLVMPositionBuilderBefore(builder, first)
            counters = counters or c.LLVMBuildCall2(builder, signature, get_counters, [], 0, b"")
            counter = c.LLVMBuildGEP2(builder, word, counters, [index], 1, b"")
            raised = c.LLVMBuildAdd(
                builder, c.LLVMBuildLoad2(builder, word, counter, b""), one, b""
            )
            c.LLVMBuildStore(builder, raised, counter)
    c.LLVMDisposeBuilder(builder)

    size: int = c.LLVMConstIntGetZExtValue(next(numbers)) * COUNTER_BYTES
    told = c.LLVMAddGlobal(module, word, b"__hotorder_size")
    c.LLVMSetInitializer(told, c.LLVMConstInt(word, size, False))
    return size


def _forget_purity(function: Handle) -> None:
    """It now writes memory. The code generator would drop a call whose result is not used."""
    c = capi.library()
    kind, whole = c.LLVMGetEnumAttributeKindForName(b"memory", 6), -1
    c.LLVMRemoveEnumAttributeAtIndex(function, whole, kind)
    users = map(c.LLVMGetUser, capi.chain(c.LLVMGetFirstUse(function), c.LLVMGetNextUse))
    for call in filter(c.LLVMIsACallInst, users):
        c.LLVMRemoveCallSiteEnumAttribute(call, whole, kind)


def _entrances(
    function: Handle, numbers: Iterator[Handle]
) -> dict[Handle, list[tuple[Handle, Handle]]]:
    """For each block, entry first, its predecessors as a phi must list them, and their counters."""
    blocks = capi.blocks_of(function)
    ways = defaultdict(list, {blocks[0]: [(0, next(numbers))]})
    for block in blocks:
        targets = capi.targets_of(block)
        counters = dict(zip(dict.fromkeys(targets), numbers, strict=False))
        for target in targets:
            ways[target].append((block, counters[target]))
    return ways
