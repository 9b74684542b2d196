"""Functions as `-fprofile-generate` sees them: where each counter lies, and what code is there."""

import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from sys import intern
from typing import NamedTuple

from hotorder.core.cfg import Edge, Graph
from hotorder.llvm import capi
from hotorder.llvm.capi import OPCODES, Handle, Memo, chain, ffi, name_of
from hotorder.llvm.clang import compile_until
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.profdata import Key, without_suffixes
from hotorder.llvm.source_text import SourceTexts

SELECT = -1
"""The kind of a site that counts how often a `select` took its first value."""
_NO_CODE = ("phi", "jump", "@llvm.lifetime.", "@llvm.dbg.")
_PROBE = "@llvm.instrprof."

type Names = tuple[str, ...]
"""What to know one decision by in another release, the most specific name first."""


def is_outermost(names: Names) -> bool:
    """Whether a decision is in its function's own source text, and not inlined into it."""
    return names[0].startswith(" in ")


def line_of(names: Names) -> str:
    """The source line of a decision, which is also one of its block's marks."""
    return names[-1].split(" ", 2)[2] if names else ""


class Site(NamedTuple):
    """A `select` with the number of its counter, or a value profile's kind and number."""

    kind: int
    number: int
    block: int
    names: Names


@dataclass(frozen=True, eq=False)
class Counted(Graph):
    key: Key
    static: bool
    source: Path
    module: Path
    """Bitcode that has these blocks, without the counters."""
    counters: dict[int, int]
    """The block of each counter but those of `sites`."""
    sites: Sequence[Site]
    calls: Sequence[tuple[int, str]]
    """The block and the callee's name in a profile, for each direct call."""
    marks: Sequence[Sequence[str]]
    """What each block can be recognized by. One that only jumps has none."""
    decisions: Sequence[Names]
    """For each block that has several successors."""
    inline: bool = False
    """Whether each file that uses it has a copy, as with templates."""
    address_taken: bool = False
    cases: Mapping[Edge, frozenset[str]] = field(default_factory=dict)
    """The constants for which a `switch` takes each edge."""
    vtables: Sequence[str] = ()
    """The names in a profile of those that its file defines."""

    @property
    def exposed(self) -> bool:
        """Whether it may have callers that we do not see."""
        return self.address_taken or not self.static

    @property
    def shape(self) -> object:
        return self.successors, [(site.kind, site.number, site.block) for site in self.sites]


def instrumented(command: Command, flags: Sequence[str], folder: Path) -> list[Path]:
    """The IR of a unit just after its counters were placed; then, if it lacks them, with lines.

    The second cannot replace the first: now and then debug information changes a function's hash.
    """
    exact = _dump(command, flags, folder / "exact")
    if b"!DICompileUnit(" in exact.read_bytes():
        return [exact]
    return [exact, _dump(command, flags, folder / "lines", "-gline-tables-only", "-gcolumn-info")]


def read_counted(dumps: Sequence[Path], command: Command, known: Container[Key]) -> list[Counted]:
    """The functions of an `instrumented` unit, less the inline ones that are `known` already."""
    exact, *others = dumps
    functions = {f.key.name: f for f in _read(exact, command, lambda key: key not in known)}
    for path in others:
        for twin in _read(path, command, lambda key: key.name in functions):
            function = functions[twin.key.name]
            if function.shape == twin.shape:
                functions[twin.key.name] = replace(
                    function, sites=twin.sites, marks=twin.marks, decisions=twin.decisions
                )
    return list(functions.values())


def _dump(command: Command, flags: Sequence[str], folder: Path, *options: str) -> Path:
    # Later releases of LLVM know the pass by the second name.
    dump = ["-mllvm", "-print-after=pgo-instr-gen,ctx-instr-gen"]
    dump += ["-mllvm", f"-ir-dump-directory={folder}", "-w", "-fdiscard-value-names"]
    compile_until(command, flags, "PGOInstrumentationGen", *dump, *options)
    return next(folder.glob("*.ll"))


def _read(path: Path, command: Command, wanted: Callable[[Key], bool]) -> list[Counted]:
    with capi.parsed(path) as module:
        reader = _Reader(command, path.with_name("plain.bc"))
        functions = list(reader.functions(module, wanted))
        capi.write(module, reader.plain)
    path.unlink()
    return functions


class _Reader:
    def __init__(self, command: Command, plain: Path) -> None:
        self._c = capi.library()
        self._command, self.plain = command, plain
        self._names = Memo(name_of)
        self._symbols = Memo(lambda value: without_suffixes(self._names[value]))
        self._texts = SourceTexts()
        self._constants = Memo(self._constant)
        self._keys: dict[Handle, Key] = {}
        self._vtables: list[str] = []

    def functions(self, module: Handle, wanted: Callable[[Key], bool]) -> Iterator[Counted]:
        c = self._c
        bodies = {function: self._body(function) for function in capi.definitions(module)}
        for function, body in bodies.items():
            if probes := [value for block in body for value, op in block if _is_probe(op)]:
                size = ffi.new("size_t *")
                name = c.LLVMGetAsString(c.LLVMGetInitializer(c.LLVMGetOperand(probes[0], 0)), size)
                key = Key(os.fsdecode(ffi.unpack(name, size[0])), self._number(probes[0], 1))
                # clang may compile a module from its .pcm, and then names static functions by that.
                if key.file.endswith(".pcm"):
                    key = Key(self._command.pcm + key.name.removeprefix(key.file), key.hash)
                self._keys[function] = key
        file = next((key.file for key in self._keys.values() if key.file), "")
        for table in chain(c.LLVMGetFirstGlobal(module), c.LLVMGetNextGlobal):
            if (symbol := self._names[table]).startswith(("_ZTV", "_ZTC")):
                self._vtables.append(f"{file};{symbol}" if self._is_static(table) else symbol)
        for function, key in self._keys.items():
            if wanted(key):
                yield self._function(function, bodies[function])
        for body in bodies.values():
            for probe in [value for block in body for value, op in block if _is_probe(op)]:
                c.LLVMInstructionEraseFromParent(probe)

    def _body(self, function: Handle) -> list[list[tuple[Handle, str]]]:
        c = self._c
        blocks = map(c.LLVMGetFirstInstruction, capi.blocks_of(function))
        values = (chain(first, c.LLVMGetNextInstruction) for first in blocks)
        return [[(value, self._operation(value)) for value in block] for block in values]

    def _function(self, function: Handle, body: list[list[tuple[Handle, str]]]) -> Counted:
        c = self._c
        index = {block: number for number, block in enumerate(capi.blocks_of(function))}
        successors = [tuple({index[v]: 0 for v in capi.targets_of(u)}) for u in index]
        counted = list(range(len(body)))  # the block whose runs a counter in each block counts
        for block, target in list(_suspensions(body, successors)):
            successors[block] = tuple(v for v in successors[block] if v != target)
            if not any(target in targets for targets in successors):
                successors[target], counted[target] = (), block
        counters, sites, calls, marks, decisions = {}, [], [], [], []
        for block, code in enumerate(body):
            found: list[str] = []
            waiting: list[tuple[int, int]] = []  # a site's probe stands before its instruction
            for value, operation in code:
                if operation == "@llvm.instrprof.increment":
                    counters[self._number(value, 3)] = counted[block]
                elif operation == "@llvm.instrprof.increment.step":
                    waiting.append((SELECT, self._number(value, 3)))
                elif operation == "@llvm.instrprof.value.profile":
                    waiting.append((self._number(value, 3), self._number(value, 4)))
                elif not operation.startswith(_NO_CODE):
                    found += self._marks(value, operation)
                    if waiting and operation not in ("zext", "ptrtoint"):
                        names = self._decision(value, operation)
                        sites += [Site(*site, block, names) for site in waiting]
                        waiting = []
                    if operation[0] == "@" and not operation.startswith("@llvm."):
                        callee = self._keys.get(c.LLVMGetCalledValue(value))
                        calls.append((block, callee.name if callee else operation[1:]))
            marks.append(tuple(map(intern, dict.fromkeys(found))))
            decisions.append(self._decision(*code[-1]) if len(successors[block]) > 1 else ())
        static = self._is_static(function)
        copied = (
            c.LLVMLinkOnceAnyLinkage,
            c.LLVMLinkOnceODRLinkage,
            c.LLVMAvailableExternallyLinkage,
        )
        return Counted(
            self._names[function], tuple(map(str, index.values())), tuple(successors),
            self._keys[function], static,
            self._command.source, self.plain, counters, sites, calls, marks, decisions,
            c.LLVMGetLinkage(function) in copied, self._is_address_taken(function),
            self._cases(index),
            self._vtables,
        )  # fmt: skip

    def _cases(self, index: Mapping[Handle, int]) -> dict[Edge, frozenset[str]]:
        c, cases = self._c, defaultdict[Edge, set[str]](set)
        for block, number in index.items():
            if self._operation(last := c.LLVMGetBasicBlockTerminator(block)) == "switch":
                default, *targets = capi.targets_of(block)
                cases[number, index[default]] = set()
                for target, value in zip(targets, capi.case_values(last), strict=True):
                    cases[number, index[target]].add(self._constants[value])
        return {edge: frozenset(values) for edge, values in cases.items()}

    def _is_static(self, value: Handle) -> bool:
        c = self._c
        return c.LLVMGetLinkage(value) in (c.LLVMInternalLinkage, c.LLVMPrivateLinkage)

    def _is_address_taken(self, function: Handle) -> bool:
        """A callee is a call's last operand. A computed `goto` takes only a block's address."""
        c = self._c
        for user in map(c.LLVMGetUser, chain(c.LLVMGetFirstUse(function), c.LLVMGetNextUse)):
            if c.LLVMIsACallInst(user) or c.LLVMIsAInvokeInst(user):
                others = range(c.LLVMGetNumOperands(user) - 1)
                if any(c.LLVMGetOperand(user, number) == function for number in others):
                    return True
            elif not c.LLVMIsABlockAddress(user):
                return True
        return False

    def _operation(self, value: Handle) -> str:
        """An opcode with its predicate, `jump`, or the `@callee` of a direct call."""
        c = self._c
        opcode = OPCODES[c.LLVMGetInstructionOpcode(value)]
        if opcode in ("call", "invoke"):
            callee = c.LLVMGetCalledValue(value)
            return f"@{self._symbols[callee]}" if c.LLVMIsAGlobalValue(callee) else "call"
        if opcode == "icmp":
            return capi.INTEGER_PREDICATES[c.LLVMGetICmpPredicate(value)]
        if opcode == "fcmp":
            return f"f{capi.REAL_PREDICATES[c.LLVMGetFCmpPredicate(value)]}"
        return "jump" if opcode == "br" and c.LLVMGetNumSuccessors(value) == 1 else opcode

    def _marks(self, value: Handle, operation: str) -> list[str]:
        c = self._c
        marks = [operation]
        if operation not in ("br", "switch"):
            operands = (c.LLVMGetOperand(value, i) for i in range(c.LLVMGetNumOperands(value)))
            marks.append(f"{operation} {''.join(map(self._constants.__getitem__, operands))}")
        text = self._texts[c.LLVMInstructionGetDebugLoc(value)]
        if text.line:
            marks += [text.line, f"{operation} {text.rest}", *text.words]
            marks += [text.callers, text.callers + text.line] if text.callers else []
        return marks

    def _decision(self, value: Handle, operation: str) -> Names:
        """A branch and a `select` go by their condition, as LLVM turns one into the other."""
        c = self._c
        text = self._texts[c.LLVMInstructionGetDebugLoc(value)]
        if operation in ("br", "select"):
            condition, operation = c.LLVMGetOperand(value, 0), "if"
            if c.LLVMIsAInstruction(condition):
                operation = self._operation(condition)
                location = c.LLVMInstructionGetDebugLoc(condition)
                text = self._texts[location] if self._texts[location].line else text
        name = f"{operation} {len(text.rest)} {text.line}"
        return (f"{text.callers} in {name}", name) if text.line else ()

    def _number(self, probe: Handle, operand: int) -> int:
        return int(self._c.LLVMConstIntGetZExtValue(self._c.LLVMGetOperand(probe, operand)))

    def _constant(self, value: Handle) -> str:
        c = self._c
        if c.LLVMIsAConstantInt(value) and c.LLVMGetIntTypeWidth(c.LLVMTypeOf(value)) <= 64:
            return f"{c.LLVMConstIntGetSExtValue(value)},"
        numbered = not c.LLVMIsAGlobalValue(value) or self._names[value].startswith(".")
        return "," if numbered else f"{self._symbols[value]},"


def _suspensions(
    body: Sequence[Sequence[tuple[Handle, str]]], successors: Sequence[Sequence[int]]
) -> Iterator[tuple[int, int]]:
    """The edges by which a coroutine suspends. They are no way out, as it goes on later.

    LLVM's CFGMST leaves them out too, unless SimplifyCFG turned the `switch` into a branch.
    """

    def has(block: int, intrinsic: str) -> bool:
        return any(operation == f"@llvm.coro.{intrinsic}" for _, operation in body[block])

    for block, targets in enumerate(successors):
        if len(targets) > 1 and has(block, "suspend"):
            for target in targets:
                only_jumps = all(op.startswith((*_NO_CODE, _PROBE)) for _, op in body[target])
                if has(successors[target][0] if only_jumps else target, "end"):
                    yield block, target
                    break


def _is_probe(operation: str) -> bool:
    return operation.startswith(_PROBE)
