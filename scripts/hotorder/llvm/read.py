"""The one reader of IR, which turns it into plain `Function`s."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import Any

from hotorder.core.calls import call_sites
from hotorder.core.cfg import (
    BranchTest,
    CallSite,
    Detail,
    Function,
    Instruction,
    Module,
    Origin,
    Stride,
)
from hotorder.core.errors import HotorderError
from hotorder.llvm import capi, conditions
from hotorder.llvm.analyses import Analyses, analyze
from hotorder.llvm.capi import OPCODES, Handle, Memo, chain, name_of, owned_text
from hotorder.llvm.debug_info import DebugInfo

MOST_BLOCKS = 100_000
_CALLS = ("call", "invoke")
_SUCCESSOR_IF_EQUAL = {"eq": 0, "ne": 1}
_CHOICES = ("br", "switch", "indirectbr")


def read_module(path: Path, detail: Detail = Detail.NONE, of: Set[str] | None = None) -> Module:
    """The functions that a file of bitcode or textual IR defines. Time goes with the `detail`.

    With `of`, only functions with one of these symbols or source names get the detail. That is
    not for the text, which LLVM prints for a whole module.
    """
    with capi.parsed(path) as module:
        return Reader(module, path, detail).functions(of)


class Reader:
    """Reads the functions of a parsed module. Each `Detail` has a method of its own name."""

    def __init__(self, module: Handle, path: Path, detail: Detail) -> None:
        self._c = c = capi.library()
        self._module, self._path = module, path
        self._details: dict[str, Callable[[Handle, list[Handle]], Any]] = {
            name: getattr(self, name) for name in (str(member.name).lower() for member in detail)
        }
        self._debug = DebugInfo(module)
        self._predicates: dict[str, Any] = {
            "icmp": (c.LLVMGetICmpPredicate, capi.INTEGER_PREDICATES),
            "fcmp": (c.LLVMGetFCmpPredicate, capi.REAL_PREDICATES),
        }
        self._types = Memo(lambda kind: owned_text(c.LLVMPrintTypeToString(kind)))
        self._operands = Memo(self._operand)
        self._callees = Memo(self._callee)
        self._bodies = Memo(self._read_body)
        self._body = self._bodies.__getitem__
        self._has_debug_calls = any(
            c.LLVMGetNamedFunction(module, b"llvm.dbg." + kind)
            for kind in (b"declare", b"value", b"label", b"assign")
        )

    def functions(self, of: Set[str] | None = None) -> Module:
        functions = (self.function(function, of) for function in capi.definitions(self._module))
        return {function.name: function for function in functions}

    def function(self, function: Handle, of: Set[str] | None = None) -> Function:
        name = name_of(function) or self._operands[function]
        if (size := self._c.LLVMCountBasicBlocks(function)) > MOST_BLOCKS:
            raise HotorderError(
                f"{self._path}: {name!r} has {size:,} blocks; the limit is {MOST_BLOCKS:,}"
            )
        blocks = capi.blocks_of(function)
        self._bodies.clear()
        index = {block: i for i, block in enumerate(blocks)}
        names, source = map(name_of, blocks), self._debug.source(function)
        details = self._details if of is None or name in of or source.name in of else {}
        return Function(
            name,
            tuple(name or f"%{i}" for i, name in enumerate(names)),
            tuple(tuple({index[v]: 0 for v in capi.targets_of(u)}) for u in blocks),
            source,
            self._debug.file(function),
            **{field: read(function, blocks) for field, read in details.items()},
        )

    def opcodes(self, _: Handle, blocks: list[Handle]) -> list[list[str]]:
        opcode = self._c.LLVMGetInstructionOpcode
        return [[OPCODES[opcode(value)] for value in self._body(block)] for block in blocks]

    def instructions(self, _: Handle, blocks: list[Handle]) -> list[list[Instruction]]:
        c, operands, types = self._c, self._operands, self._types
        operand, count, type_of = c.LLVMGetOperand, c.LLVMGetNumOperands, c.LLVMTypeOf

        def read(value: Handle) -> Instruction:
            opcode, predicate = OPCODES[c.LLVMGetInstructionOpcode(value)], ""
            if opcode in self._predicates:
                get, names = self._predicates[opcode]
                predicate = names[get(value)]
            kind = types[type_of(value)]
            used = [operands[operand(value, i)] for i in range(count(value))]
            if opcode == "switch":
                used[1:] = [operands[case] for case in capi.case_values(value)]
            name = "" if kind == "void" else operands[value]
            return Instruction(opcode, name, kind, predicate, tuple(filter(None, used)))

        return [[read(value) for value in self._body(block)] for block in blocks]

    def origins(self, _: Handle, blocks: list[Handle]) -> list[list[tuple[str, Origin]]]:
        location_of, origin_of = self._c.LLVMInstructionGetDebugLoc, self._debug.origins.__getitem__
        return [
            list(zip(self._operations(body), map(origin_of, map(location_of, body)), strict=True))
            for body in map(self._body, blocks)
        ]

    def calls(self, _: Handle, blocks: list[Handle]) -> list[CallSite]:
        return call_sites(self._operations(self._body(block)) for block in blocks)

    def probabilities(self, function: Handle, blocks: list[Handle]) -> list[list[float]]:
        printed = self._analyses[function].probabilities()
        return [list({v: next(printed) for v in capi.targets_of(u)}.values()) for u in blocks]

    def exit_counts(
        self, function: Handle, blocks: list[Handle]
    ) -> dict[tuple[int, int | None], int]:
        sources = (u for u, block in enumerate(blocks) for _ in capi.targets_of(block))
        return self._analyses[function].exit_counts(sources)

    def weights(self, function: Handle, blocks: list[Handle]) -> list[Sequence[float]]:
        """Nothing without an entry count: weights from `__builtin_expect` are no profile."""
        c = self._c
        kind = capi.metadata_kind(self._module, "prof")

        def read(block: Handle) -> Sequence[float]:
            targets = capi.targets_of(block)
            numbers = capi.numbers(c.LLVMGetMetadata(c.LLVMGetBasicBlockTerminator(block), kind))
            if len(numbers) != len(targets) or not any(numbers):
                return ()
            probabilities, total = dict.fromkeys(targets, 0.0), sum(numbers)
            for target, number in zip(targets, numbers, strict=True):
                probabilities[target] += number / total
            return list(probabilities.values())

        has_entry_count = capi.has_metadata(function, kind)
        return [read(block) for block in blocks] if has_entry_count else []

    def text(self, *_: Handle) -> str:
        return next(self._printed_functions)

    def cases(self, _: Handle, blocks: list[Handle]) -> list[dict[int, int]]:
        c, index = self._c, {block: i for i, block in enumerate(blocks)}

        def read(block: Handle) -> dict[int, int]:
            last = c.LLVMGetBasicBlockTerminator(block)
            if c.LLVMGetNumSuccessors(last) < 2:
                return {}
            if OPCODES[c.LLVMGetInstructionOpcode(last)] == "switch":
                tested = list(enumerate(capi.case_values(last), start=1))
            else:
                test = c.LLVMGetOperand(last, 0)
                predicate = capi.INTEGER_PREDICATES.get(c.LLVMGetICmpPredicate(test), "")
                number = _SUCCESSOR_IF_EQUAL.get(predicate)
                tested = [] if number is None else [(number, c.LLVMGetOperand(test, 1))]
            return {
                constant: index[c.LLVMGetSuccessor(last, number)]
                for number, value in tested
                if (constant := capi.integer(value)) is not None
            }

        return [read(block) for block in blocks]

    def comparisons(self, _: Handle, blocks: list[Handle]) -> dict[int, BranchTest]:
        found = {b: conditions.comparison(test) for b, _, test in self._conditional(blocks)}
        return {block: comparison for block, comparison in found.items() if comparison}

    def selects(self, _: Handle, blocks: list[Handle]) -> dict[tuple[int, int], BranchTest | None]:
        c = self._c
        return {
            (block, position): conditions.comparison(c.LLVMGetOperand(value, 0))
            for block, body in enumerate(map(self._body, blocks))
            for position, opcode in enumerate(map(c.LLVMGetInstructionOpcode, body))
            if OPCODES[opcode] == "select" and (value := body[position])
        }

    def strides(self, _: Handle, blocks: list[Handle]) -> dict[int, Stride]:
        c = self._c
        kind = capi.metadata_kind(self._module, "llvm.loop")
        return {
            block: conditions.stride(test, c.LLVMGetMetadata(branch, kind))
            for block, branch, test in self._conditional(blocks)
        }

    def parameters(self, function: Handle, _: list[Handle]) -> list[Instruction]:
        c = self._c
        return [
            Instruction(
                "parameter", self._operands[value], self._types[c.LLVMTypeOf(value)], "", ()
            )
            for value in chain(c.LLVMGetFirstParam(function), c.LLVMGetNextParam)
        ]

    def labels(self, _: Handle, blocks: list[Handle]) -> list[list[list[int]]]:
        c, index = self._c, {block: i for i, block in enumerate(blocks)}

        def read(block: Handle) -> Iterator[list[int]]:
            value = c.LLVMGetFirstInstruction(block)
            while OPCODES[c.LLVMGetInstructionOpcode(value)] == "phi":
                sources = range(c.LLVMGetNumOperands(value))
                yield [index[c.LLVMGetIncomingBlock(value, i)] for i in sources]
                value = c.LLVMGetNextInstruction(value)
            yield [index[target] for target in capi.targets_of(block)]

        return [list(read(block)) for block in blocks]

    @cached_property
    def _analyses(self) -> dict[Handle, Analyses]:
        printed = analyze(self._path, "exit_counts" in self._details)
        return dict(zip(capi.definitions(self._module), printed, strict=True))

    @cached_property
    def _printed_functions(self) -> Iterator[str]:
        """All definitions of the module, in order, without references to metadata."""
        printed = owned_text(self._c.LLVMPrintModuleToString(self._module))
        printed = re.sub(r"(?m)(,? ![\w.]+ !\d+)+(?=$| \{$)", "", printed)
        return iter(re.findall(r"(?ms)^define .*?^}$", printed))

    def _conditional(self, blocks: list[Handle]) -> Iterator[tuple[int, Handle, Handle]]:
        """Each conditional `br`, with its block before it and its condition after it."""
        c = self._c
        for block, last in enumerate(map(c.LLVMGetBasicBlockTerminator, blocks)):
            if (
                c.LLVMGetNumSuccessors(last) == 2
                and OPCODES[c.LLVMGetInstructionOpcode(last)] == "br"
            ):
                yield block, last, c.LLVMGetOperand(last, 0)

    def _read_body(self, block: Handle) -> list[Handle]:
        c = self._c
        body = chain(c.LLVMGetFirstInstruction(block), c.LLVMGetNextInstruction)
        if self._has_debug_calls:
            return [value for value in body if not c.LLVMIsADbgInfoIntrinsic(value)]
        return body

    def _operations(self, body: list[Handle]) -> list[str]:
        """As `Function.origins` has them."""
        c = self._c
        operations = [OPCODES[opcode] for opcode in map(c.LLVMGetInstructionOpcode, body)]
        if operations[-1] in _CHOICES and c.LLVMGetNumSuccessors(body[-1]) > 1:
            operations[-1] = "branch"
        for i in [i for i, operation in enumerate(operations) if operation in _CALLS]:
            callee = self._callees[c.LLVMGetCalledValue(body[i])]
            operations[i] = callee if callee[0] == "@" else "call"
        return operations

    def _callee(self, value: Handle) -> str:
        """C++ calls many constructors through an alias."""
        aliased = self._c.LLVMIsAGlobalAlias(value)
        return (
            self._callee(self._c.LLVMAliasGetAliasee(value)) if aliased else self._operands[value]
        )

    def _operand(self, value: Handle) -> str:
        c = self._c
        if c.LLVMIsAInstruction(value) or c.LLVMIsAArgument(value):
            return f"%{name_of(value) or len(self._operands)}"
        if c.LLVMIsABasicBlock(value):
            return ""
        if (number := capi.integer(value)) is not None:
            return str(number)
        if c.LLVMIsAGlobalValue(value):
            return f"@{name_of(value) or len(self._operands)}"
        return "null" if c.LLVMIsAConstantPointerNull(value) else "const"
