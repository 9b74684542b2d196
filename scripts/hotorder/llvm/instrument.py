"""An exact edge profiler that changes no CFG.

Each block adds one to the counter of the edge that it was entered by, chosen by a phi. A block's
count is then a sum of counters and rests on no conservation law, so it is right when a callee
calls `exit` or `longjmp`, and edges that cannot be split need no special case.
"""

import math
import platform
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from hotorder.core.cfg import Graph
from hotorder.core.errors import HotorderError
from hotorder.core.profile import Kind, Profile, Profiles
from hotorder.llvm import capi, tools
from hotorder.llvm.capi import Handle

RUNTIME = Path(__file__).with_suffix(".c")
WORD_BYTES = 8
RUNTIME_WORDS = 2
"""How many words of a thread's slot come before its counters."""
_LARGEST_PAGE = 1 << 16
_WHOLE_FUNCTION = -1
"""The index of the attributes that belong to no parameter."""
_COUNT_NAKED = """
    leaq -128(%rsp), %rsp; pushfq; pushq %rax
    movq __hotorder_header(%rip), %rax; lock incq {offset}(%rax)
    popq %rax; popfq; leaq 128(%rsp), %rsp"""


def instrument(path: Path, executable: Path, ldflags: Sequence[str] = ()) -> int:
    """Link the module at `path` into an executable that counts. Returns its counters' size.

    Each function has a counter for its entry and one for each edge.
    """
    with capi.parsed(path) as module, tempfile.TemporaryDirectory() as folder:
        capi.library().LLVMStripModuleDebugInfo(module)
        size = _add_counters(module)
        counting, runtime = Path(folder, "counting.bc"), Path(folder, "runtime.o")
        capi.write(module, counting)
        runtime.write_bytes(_compiled_runtime())
        own = tools.library_folder()  # in a conda environment, zlib and libstdc++ lie there
        libraries = [*ldflags, "-lm", "-pthread", f"-L{own}", "-rpath", str(own)]
        driver = "clang++" if _is_cpp(module) else "clang"
        # Even the code generator's -O1 can change what a program with undefined behaviour does.
        tools.run(driver, "-w", "-O0", counting, runtime, "-o", executable, *libraries)
    return size


def slot_bytes(size: int) -> int:
    """The distance between slots that hold `size` bytes of counters. It is whole pages."""
    return math.ceil((RUNTIME_WORDS * WORD_BYTES + size) / _LARGEST_PAGE) * _LARGEST_PAGE


def to_profiles(graphs: Mapping[str, Graph], counters: Sequence[int]) -> Profiles:
    """What the counters of one run say. `graphs` are the module's functions, in its order."""
    counts = iter(counters)
    profiles = {
        name: Profile.of_edges(graph, next(counts), dict(zip(graph.edges, counts, strict=False)))
        for name, graph in graphs.items()
    }
    return {name: replace(profile, kind=Kind.MEASURED) for name, profile in profiles.items()}


@cache
def _compiled_runtime() -> bytes:
    """Freestanding, so that no loop of it becomes a call of `memset`."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "runtime.o")
        tools.run("clang", "-O2", "-fPIE", "-ffreestanding", "-c", RUNTIME, "-o", output)
        return output.read_bytes()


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
    numbers = (c.LLVMConstInt(word, number, False) for number in count(RUNTIME_WORDS))

    for function in capi.definitions(module):
        _forget_purity(function)
        if c.LLVMGetEnumAttributeAtIndex(function, _WHOLE_FUNCTION, _attribute(b"naked")):
            _count_naked(module, function, builder, next(numbers))
            continue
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

    size: int = (c.LLVMConstIntGetZExtValue(next(numbers)) - RUNTIME_WORDS) * WORD_BYTES
    told = c.LLVMAddGlobal(module, word, b"__hotorder_slot_bytes")
    c.LLVMSetInitializer(told, c.LLVMConstInt(word, slot_bytes(size), False))
    return size


def _count_naked(module: Handle, function: Handle, builder: Handle, number: Handle) -> None:
    """A naked function's assembly may rely on any register, on the flags and on the red zone.

    So it is counted by assembly that keeps them all, in a slot that all threads share.
    """
    c, (entry, *others) = capi.library(), capi.blocks_of(function)
    if others or platform.machine() != "x86_64":
        raise HotorderError(
            f"cannot count the naked function {capi.name_of(function)!r}: "
            "only those of one block, on x86-64, can be counted"
        )
    offset = c.LLVMConstIntGetZExtValue(number) * WORD_BYTES
    text = _COUNT_NAKED.format(offset=offset).encode()
    void = c.LLVMVoidTypeInContext(c.LLVMGetModuleContext(module))
    signature = c.LLVMFunctionType(void, [], 0, False)
    assembly = c.LLVMGetInlineAsm(signature, text, len(text), b"", 0, True, False, 0, False)
    c.LLVMPositionBuilderBefore(builder, c.LLVMGetFirstInstruction(entry))
    c.LLVMBuildCall2(builder, signature, assembly, [], 0, b"")


def _forget_purity(function: Handle) -> None:
    """It now writes memory. The code generator would drop a call whose result is not used."""
    c, memory = capi.library(), _attribute(b"memory")
    c.LLVMRemoveEnumAttributeAtIndex(function, _WHOLE_FUNCTION, memory)
    users = map(c.LLVMGetUser, capi.chain(c.LLVMGetFirstUse(function), c.LLVMGetNextUse))
    for call in filter(c.LLVMIsACallInst, users):
        c.LLVMRemoveCallSiteEnumAttribute(call, _WHOLE_FUNCTION, memory)


def _attribute(name: bytes) -> int:
    return int(capi.library().LLVMGetEnumAttributeKindForName(name, len(name)))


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
