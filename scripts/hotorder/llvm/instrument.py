"""An exact edge profiler that changes no CFG.

Each block adds one to the counter of the edge that it was entered by, chosen by a phi. A block's
count is then a sum of counters and rests on no conservation law, so it is right when a callee
calls `exit` or `longjmp`, and edges that cannot be split need no special case.
"""

import mmap
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hotorder.core.cfg import Graph
from hotorder.core.profile import Profile, Profiles
from hotorder.llvm import capi, tools
from hotorder.llvm.capi import Handle

RUNTIME = Path(__file__).with_suffix(".c")
COUNTER_BYTES = 8


def instrument(path: Path, executable: Path, ldflags: Sequence[str] = ()) -> int:
    """Link the module at `path` into an executable that counts. Returns its counter file's size.

    Counter 0 is the runtime's. Then each function has one for its entry and one for each edge.
    """
    with capi.parsed(path) as module, tempfile.TemporaryDirectory() as folder:
        capi.library().LLVMStripModuleDebugInfo(module)
        size = _add_counters(module)
        counting = Path(folder, "counting.bc")
        capi.write(module, counting)
        # -O0 is quick, and cannot change what a program with undefined behaviour does.
        command: list[str | Path] = [
            "-w",
            "-O0",
            counting,
            "-xc",
            RUNTIME,
            "-xnone",
            "-o",
            executable,
        ]
        own = tools.library_folder()  # in a conda environment, zlib and libstdc++ lie there
        libraries = [*ldflags, "-lm", "-pthread", f"-L{own}", "-rpath", str(own)]
        tools.run("clang++" if _is_cpp(module) else "clang", *command, *libraries)
    return size


def to_profiles(graphs: Mapping[str, Graph], counters: Sequence[int]) -> Profiles:
    """What the counters of one run say. `graphs` are the module's functions, in its order."""
    counts = iter(counters[1:])
    return {
        name: Profile.of_edges(graph, next(counts), dict(zip(graph.edges, counts, strict=False)))
        for name, graph in graphs.items()
    }


def _is_cpp(module: Handle) -> bool:
    c = capi.library()
    symbols = capi.chain(c.LLVMGetFirstFunction(module), c.LLVMGetNextFunction)
    return any(capi.name_of(symbol).startswith(("_Z", "__cxa_", "__gxx_")) for symbol in symbols)


def _add_counters(module: Handle) -> int:
    c = capi.library()
    entrances = list(_entrances(module))
    used = 1 + max((max(ways.values()) for _, ways, _ in entrances), default=0)
    size = -(-used * COUNTER_BYTES // mmap.PAGESIZE) * mmap.PAGESIZE

    context = c.LLVMGetModuleContext(module)
    word, pointer = c.LLVMInt64TypeInContext(context), c.LLVMPointerTypeInContext(context, 0)
    array = c.LLVMArrayType(word, size // COUNTER_BYTES)
    counters = c.LLVMAddGlobal(module, array, b"__hotorder_counters")
    c.LLVMSetInitializer(counters, c.LLVMConstNull(array))
    c.LLVMSetAlignment(counters, mmap.PAGESIZE)
    length = c.LLVMAddGlobal(module, word, b"__hotorder_size")
    c.LLVMSetInitializer(length, c.LLVMConstInt(word, size, False))

    def address(number: int) -> Any:
        return c.LLVMConstInBoundsGEP2(word, counters, [c.LLVMConstInt(word, number, False)], 1)

    builder, one = c.LLVMCreateBuilderInContext(context), c.LLVMConstInt(word, 1, False)
    for block, numbers, sources in entrances:
        first = c.LLVMGetFirstInstruction(block)
        if len(numbers) == 1:
            counter = address(*numbers.values())
        else:
            c.LLVMPositionBuilderBefore(builder, first)
            counter = c.LLVMBuildPhi(builder, pointer, b"")
            addresses = [address(numbers[source]) for source in sources]
            c.LLVMAddIncoming(counter, addresses, sources, len(sources))
        while capi.OPCODES[c.LLVMGetInstructionOpcode(first)] in ("phi", "landingpad"):
            first = c.LLVMGetNextInstruction(first)
        c.LLVMPositionBuilderBefore(builder, first)
        add, ordering = c.LLVMAtomicRMWBinOpAdd, c.LLVMAtomicOrderingMonotonic
        c.LLVMBuildAtomicRMW(builder, add, counter, one, ordering, False)
    c.LLVMDisposeBuilder(builder)
    return size


def _entrances(module: Handle) -> Iterator[tuple[Handle, dict[Handle, int], list[Handle]]]:
    """Each block, the counter for each of its predecessors, and these as a phi must list them."""
    number = 1
    for function in capi.definitions(module):
        blocks = capi.blocks_of(function)
        numbers: dict[Handle, dict[Handle, int]] = defaultdict(dict, {blocks[0]: {0: number}})
        sources = defaultdict(list)
        number += 1
        for block in blocks:
            for target in capi.targets_of(block):
                sources[target].append(block)
                if block not in numbers[target]:
                    numbers[target][block] = number
                    number += 1
        yield from ((block, ways, sources[block]) for block, ways in numbers.items())
