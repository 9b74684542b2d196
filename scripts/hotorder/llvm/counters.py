"""Functions as `-fprofile-generate` sees them: where each counter lies, and what code is there."""

import os
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from sys import intern
from typing import NamedTuple

from hotorder.core.cfg import Graph
from hotorder.llvm import capi
from hotorder.llvm.capi import OPCODES, Handle, Memo, chain, ffi, name_of
from hotorder.llvm.compile_commands import Command, compile_until
from hotorder.llvm.profdata import Key

SELECT = -1
"""The kind of a site that counts how often a `select` took its first value."""
LONGEST_LINE = 400
_NO_CODE = ("phi", "jump", "@llvm.lifetime.", "@llvm.dbg.")
_WORD = re.compile(r"\w+")

type Names = tuple[str, ...]
"""What to know one decision by in another release, the most specific name first."""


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


def read_counted(dumps: Sequence[Path], source: Path, known: Container[Key]) -> list[Counted]:
    """The functions of an `instrumented` unit, less the inline ones that are `known` already."""
    exact, *others = dumps
    functions = {f.key.name: f for f in _read(exact, source, lambda key: key not in known)}
    for path in others:
        for twin in _read(path, source, lambda key: key.name in functions):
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


def _read(path: Path, source: Path, wanted: Callable[[Key], bool]) -> list[Counted]:
    with capi.parsed(path) as module:
        reader = _Reader(source, path.with_name("plain.bc"))
        functions = list(reader.functions(module, wanted))
        capi.write(module, reader.plain)
    path.unlink()
    return functions


class _Place(NamedTuple):
    """A debug location by the text that stands there, which moving a line does not change."""

    line: str = ""
    rest: str = ""
    """The line from the location's column on."""
    callers: str = ""
    """Stands for the calls through which it was inlined."""
    words: Sequence[str] = ()


class _Reader:
    def __init__(self, source: Path, plain: Path) -> None:
        self._c = capi.library()
        self._source, self.plain = source, plain
        self._names = Memo(name_of)
        self._places = Memo(self._place)
        self._files = Memo(self._lines)
        self._constants = Memo(self._constant)
        self._keys: dict[Handle, Key] = {}

    def functions(self, module: Handle, wanted: Callable[[Key], bool]) -> Iterator[Counted]:
        c = self._c
        bodies = {function: self._body(function) for function in capi.definitions(module)}
        for function, body in bodies.items():
            if probes := [value for block in body for value, op in block if _is_probe(op)]:
                size = ffi.new("size_t *")
                name = c.LLVMGetAsString(c.LLVMGetInitializer(c.LLVMGetOperand(probes[0], 0)), size)
                key = Key(os.fsdecode(ffi.unpack(name, size[0])), self._number(probes[0], 1))
                self._keys[function] = key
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
        successors = tuple(tuple({index[v]: 0 for v in capi.targets_of(u)}) for u in index)
        counters, sites, calls, marks, decisions = {}, [], [], [], []
        for block, code in enumerate(body):
            found: list[str] = []
            waiting: list[tuple[int, int]] = []  # a site's probe stands before its instruction
            for value, operation in code:
                if operation == "@llvm.instrprof.increment":
                    counters[self._number(value, 3)] = block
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
        static = c.LLVMGetLinkage(function) in (c.LLVMInternalLinkage, c.LLVMPrivateLinkage)
        return Counted(
            self._names[function], tuple(map(str, index.values())), successors,
            self._keys[function], static,
            self._source, self.plain, counters, sites, calls, marks, decisions,
        )  # fmt: skip

    def _operation(self, value: Handle) -> str:
        """An opcode with its predicate, `jump`, or the `@callee` of a direct call."""
        c = self._c
        opcode = OPCODES[c.LLVMGetInstructionOpcode(value)]
        if opcode in ("call", "invoke"):
            callee = c.LLVMGetCalledValue(value)
            return f"@{self._names[callee]}" if c.LLVMIsAGlobalValue(callee) else "call"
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
        place = self._places[c.LLVMInstructionGetDebugLoc(value)]
        if place.line:
            marks += [place.line, f"{operation} {place.rest}", *place.words]
            marks += [place.callers, place.callers + place.line] if place.callers else []
        return marks

    def _decision(self, value: Handle, operation: str) -> Names:
        """A branch and a `select` go by their condition, as LLVM turns one into the other."""
        c = self._c
        place = self._places[c.LLVMInstructionGetDebugLoc(value)]
        if operation in ("br", "select"):
            condition, operation = c.LLVMGetOperand(value, 0), "if"
            if c.LLVMIsAInstruction(condition):
                operation = self._operation(condition)
                location = c.LLVMInstructionGetDebugLoc(condition)
                place = self._places[location] if self._places[location].line else place
        name = f"{operation} {len(place.rest)} {place.line}"
        return (f"{place.callers} in {name}", name) if place.line else ()

    def _number(self, probe: Handle, operand: int) -> int:
        return int(self._c.LLVMConstIntGetZExtValue(self._c.LLVMGetOperand(probe, operand)))

    def _constant(self, value: Handle) -> str:
        c = self._c
        if c.LLVMIsAConstantInt(value) and c.LLVMGetIntTypeWidth(c.LLVMTypeOf(value)) <= 64:
            return f"{c.LLVMConstIntGetSExtValue(value)},"
        numbered = not c.LLVMIsAGlobalValue(value) or self._names[value].startswith(".")
        return "," if numbered else f"{self._names[value]},"

    def _place(self, location: Handle) -> _Place:
        c = self._c
        if not location:
            return _Place()
        lines = self._files[c.LLVMDIScopeGetFile(c.LLVMDILocationGetScope(location))]
        number, column = c.LLVMDILocationGetLine(location), c.LLVMDILocationGetColumn(location)
        text = lines[number - 1] if 0 < number <= len(lines) else ""
        start = max(column - 1, 0)
        before, rest = (
            text[max(start - LONGEST_LINE, 0) : start],
            text[start : start + LONGEST_LINE],
        )
        caller = self._places[c.LLVMDILocationGetInlinedAt(location)]
        callers = f"{caller.callers}>{caller.rest}" if caller.line else ""
        words = [f"'{word}" for word in _WORD.findall(before + rest)]
        return _Place("".join((before + rest).split()), "".join(rest.split()), callers, words)

    def _lines(self, file: Handle) -> list[str]:
        """Latin-1 keeps columns, which count bytes. A `#line` may name a file that is not there."""
        c, size = self._c, ffi.new("unsigned *")
        parts = (c.LLVMDIFileGetDirectory, c.LLVMDIFileGetFilename) if file else ()
        texts = (part(file, size) for part in parts)
        path = Path(*(os.fsdecode(ffi.unpack(text, size[0])) for text in texts if size[0]))
        lines = path.read_bytes().splitlines() if path.is_file() else []
        return [line.decode("latin-1") for line in lines]


def _is_probe(operation: str) -> bool:
    return operation.startswith("@llvm.instrprof.")
