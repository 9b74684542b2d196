"""Adding the profiler's counters to IR, without changing any CFG.

Each block adds one to the counter of the edge that it was entered by, chosen by a phi. A block's
count is then a sum of counters and rests on no conservation law, so it is right when a callee
calls `exit` or `longjmp`, and edges that cannot be split need no special case.
"""

import platform
from collections import defaultdict

from hotorder.core.errors import HotorderError
from hotorder.core.loops import find_loops
from hotorder.core.profile import EXACT_TRIPS
from hotorder.llvm import capi
from hotorder.llvm.capi import Handle
from hotorder.llvm.layout import ENTRIES, FIRST_EDGE, ITERATIONS, Layout

WORD_BYTES = 8
RUNTIME_WORDS = 2
"""How many words of a thread's slot come before its counters."""
_WHOLE_FUNCTION = -1
"""The index of the attributes that belong to no parameter."""
_COUNT_NAKED = """
    leaq -128(%rsp), %rsp; pushfq; pushq %rax
    movq __hotorder_header(%rip), %rax; lock incq {offset}(%rax)
    popq %rax; popfq; leaq 128(%rsp), %rsp"""


def add_counters(module: Handle, layout: Layout) -> None:
    c, emitter = capi.library(), _Emitter(module, layout)
    for function, name in zip(capi.definitions(module), layout.records, strict=True):
        _forget_purity(function)
        if c.LLVMGetEnumAttributeAtIndex(function, _WHOLE_FUNCTION, _attribute(b"naked")):
            emitter.count_naked(function, name)
        else:
            emitter.count(function, name)
    c.LLVMDisposeBuilder(emitter.builder)


class _Emitter:
    def __init__(self, module: Handle, layout: Layout) -> None:
        self._c = c = capi.library()
        self._layout, self._context = layout, c.LLVMGetModuleContext(module)
        self._word = c.LLVMInt64TypeInContext(self._context)
        pointer = c.LLVMPointerTypeInContext(self._context, 0)
        self._signature = c.LLVMFunctionType(pointer, [], 0, False)
        self._get_slot = c.LLVMAddFunction(module, b"__hotorder_counters", self._signature)
        self._numbers = capi.Memo(lambda n: c.LLVMConstInt(self._word, n % 2**64, False))
        self.builder = c.LLVMCreateBuilderInContext(self._context)

    def count(self, function: Handle, name: str) -> None:
        c, builder, numbers, layout = self._c, self.builder, self._numbers, self._layout
        record, start, blocks = layout.records[name], layout.starts[name], capi.blocks_of(function)
        bodies = {
            block: capi.chain(c.LLVMGetFirstInstruction(blocks[block]), c.LLVMGetNextInstruction)
            for block in {site.block for site in record.calls}
        }
        self._after_phis(blocks[0])
        slot = c.LLVMBuildCall2(builder, self._signature, self._get_slot, [], 0, b"")
        counters, moved = self._at(slot, RUNTIME_WORDS + start), numbers[0]
        if name in layout.mailboxes:
            mailbox = self._at(slot, RUNTIME_WORDS + layout.mailboxes[name])
            moved = c.LLVMBuildLoad2(builder, self._word, mailbox, b"")
            c.LLVMBuildStore(builder, numbers[0], mailbox)
            counters = c.LLVMBuildGEP2(builder, self._word, counters, [moved], 1, b"")
        self._increment(counters, numbers[ENTRIES])

        edges = {edge: number for number, edge in enumerate(record.graph.edges, FIRST_EDGE)}
        for block, sources in _predecessors(blocks).items():
            self._after_phis(blocks[block])
            incoming = [blocks[u] for u in sources]
            self._increment(
                counters,
                self._phi(blocks[block], incoming, [numbers[edges[u, block]] for u in sources]),
            )
            if offset := record.loops.get(block):
                latches = [find_loops(record.graph).is_back_edge(u, block) for u in sources]
                self._count_iteration(counters, offset, blocks[block], incoming, latches)
        for (block, position, callee), offset in record.calls.items():
            c.LLVMPositionBuilderBefore(builder, bodies[block][position])
            distance = numbers[start + offset - layout.starts[callee]]
            mailbox = self._at(slot, RUNTIME_WORDS + layout.mailboxes[callee])
            c.LLVMBuildStore(builder, c.LLVMBuildAdd(builder, moved, distance, b""), mailbox)

    def count_naked(self, function: Handle, name: str) -> None:
        """A naked function's assembly may rely on any register, on the flags and on the red zone.

        So it is counted by assembly that keeps them all, in a slot that all threads share.
        """
        c, (entry, *others) = self._c, capi.blocks_of(function)
        if others or platform.machine() != "x86_64":
            raise HotorderError(
                f"cannot count the naked function {name!r}: "
                "only those of one block, on x86-64, can be counted"
            )
        offset = (RUNTIME_WORDS + self._layout.starts[name] + ENTRIES) * WORD_BYTES
        text = _COUNT_NAKED.format(offset=offset).encode()
        signature = c.LLVMFunctionType(c.LLVMVoidTypeInContext(self._context), [], 0, False)
        assembly = c.LLVMGetInlineAsm(signature, text, len(text), b"", 0, True, False, 0, False)
        self._after_phis(entry)
        c.LLVMBuildCall2(self.builder, signature, assembly, [], 0, b"")

    def _count_iteration(
        self,
        counters: Handle,
        first: int,
        header: Handle,
        sources: list[Handle],
        latches: list[bool],
    ) -> None:
        """Add one to the counter of this iteration's number, which a phi in the header keeps.

        The trip counts follow from those counters, so the loop's exits need no code.
        """
        c, builder, numbers = self._c, self.builder, self._numbers
        c.LLVMPositionBuilderBefore(builder, c.LLVMGetFirstInstruction(header))
        index = c.LLVMBuildPhi(builder, self._word, b"")
        self._after_phis(header)
        self._increment(counters, index)
        last = c.LLVMBuildICmp(builder, c.LLVMIntEQ, index, numbers[first + ITERATIONS - 1], b"")
        step = c.LLVMBuildSelect(builder, last, numbers[1 - EXACT_TRIPS], numbers[1], b"")
        following = c.LLVMBuildAdd(builder, index, step, b"")
        values = [following if latch else numbers[first] for latch in latches]
        c.LLVMAddIncoming(index, values, sources, len(sources))

    def _phi(self, block: Handle, sources: list[Handle], values: list[Handle]) -> Handle:
        if len(values) == 1:
            return values[0]
        self._c.LLVMPositionBuilderBefore(self.builder, self._c.LLVMGetFirstInstruction(block))
        phi: Handle = self._c.LLVMBuildPhi(self.builder, self._word, b"")
        self._c.LLVMAddIncoming(phi, values, sources, len(values))
        self._after_phis(block)
        return phi

    def _after_phis(self, block: Handle) -> None:
        c, first = self._c, self._c.LLVMGetFirstInstruction(block)
        while capi.OPCODES[c.LLVMGetInstructionOpcode(first)] in ("phi", "landingpad"):
            first = c.LLVMGetNextInstruction(first)
        c.LLVMPositionBuilderBefore(self.builder, first)

    def _at(self, words: Handle, offset: int) -> Handle:
        index = [self._numbers[offset]]
        return int(self._c.LLVMBuildGEP2(self.builder, self._word, words, index, 1, b""))

    def _increment(self, counters: Handle, index: Handle) -> None:
        c, builder = self._c, self.builder
        counter = c.LLVMBuildGEP2(builder, self._word, counters, [index], 1, b"")
        count = c.LLVMBuildLoad2(builder, self._word, counter, b"")
        c.LLVMBuildStore(builder, c.LLVMBuildAdd(builder, count, self._numbers[1], b""), counter)


def _predecessors(blocks: list[Handle]) -> dict[int, list[int]]:
    """Each block's predecessors as a phi must list them, so a `switch` once for each case."""
    index, sources = {block: i for i, block in enumerate(blocks)}, defaultdict(list)
    for source, block in enumerate(blocks):
        for target in capi.targets_of(block):
            sources[index[target]].append(source)
    return sources


def _forget_purity(function: Handle) -> None:
    """Remove `memory(none)` and the like, since the function now writes its counters.

    Otherwise the code generator would drop a call whose result is not used.
    """
    c, memory = capi.library(), _attribute(b"memory")
    c.LLVMRemoveEnumAttributeAtIndex(function, _WHOLE_FUNCTION, memory)
    for call in filter(c.LLVMIsACallInst, capi.users(function)):
        c.LLVMRemoveCallSiteEnumAttribute(call, _WHOLE_FUNCTION, memory)


def _attribute(name: bytes) -> int:
    return int(capi.library().LLVMGetEnumAttributeKindForName(name, len(name)))
