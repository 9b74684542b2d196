"""Reading a dump of one view: each function's code, and where clang put its counters."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hotorder.core.cfg import NOWHERE, Detail, Edge, Function, Instruction
from hotorder.llvm import capi, conditions, symbols, unoptimized
from hotorder.llvm.capi import Handle, ffi, name_of
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.instrumented import Criterion, Instrumented, ValueSite
from hotorder.llvm.listing import ListedInstruction, digest
from hotorder.llvm.read import Reader
from hotorder.llvm.site_kinds import CALL_TARGETS, SELECT
from hotorder.llvm.source_text import ListingBuilder, SourceFiles
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View

_PROBE = "@llvm.instrprof."
"""How the names of the intrinsics begin that stand for counters until code is generated."""
_NO_CODE = ("phi", "alloca", "@llvm.lifetime.", _PROBE)
_DETAIL = Detail.INSTRUCTIONS | Detail.ORIGINS | Detail.CASES | Detail.COMPARISONS | Detail.SELECTS


class TranslationUnit(NamedTuple):
    functions: Sequence[Instrumented]
    keys: Sequence[FunctionKey]
    """Those of all its functions, also the ones that were not read."""
    vtables: Sequence[str]
    """The names in profiles of those that it defines."""
    depends_on_lines: bool = False
    """Whether some function may have another CFG without line tables."""


def read_unit(
    path: Path, view: View, command: Command, plain: Path, known: Container[FunctionKey] = ()
) -> TranslationUnit:
    """The functions of a dump that are not `known`. `plain` gets bitcode without the counters."""
    c = capi.library()
    with capi.parsed(path, verify=False) as module:
        if view.is_unoptimized:
            unoptimized.prepare(module)
        intrinsics = (f for f in capi.functions(module) if f"@{name_of(f)}".startswith(_PROBE))
        probes = [probe for intrinsic in intrinsics for probe in capi.users(intrinsic)]
        reader = _UnitReader(module, path, view, command, probes)
        wanted = [handle for handle, key in reader.keys.items() if key not in known]
        functions = [reader.function(handle, plain) for handle in wanted]
        vtables = [
            f"{reader.unit};{symbol}" if symbols.is_static(table) else symbol
            for table in capi.variables(module)
            if (symbol := name_of(table)).startswith(("_ZTV", "_ZTC"))
        ]
        fragile = view is View.IR and any(map(conditions.has_latch_kept_by_lines, wanted))
        for probe in probes:
            c.LLVMInstructionEraseFromParent(probe)
        for handle in reader.keys:  # or `llvm-extract` would drop it when the predictor asks
            if c.LLVMGetLinkage(handle) == c.LLVMAvailableExternallyLinkage:
                c.LLVMSetLinkage(handle, c.LLVMExternalLinkage)
        capi.write(module, plain)
    return TranslationUnit(functions, [*reader.keys.values()], vtables, fragile or view is View.CS)


class _UnitReader:
    def __init__(
        self, module: Handle, path: Path, view: View, command: Command, probes: Sequence[Handle]
    ) -> None:
        c, self._view, self._command = capi.library(), view, command
        self._reader, self._files = Reader(module, path, _DETAIL), SourceFiles(command)
        self._constants = cache(_constants)
        self._probes = {c.LLVMGetBasicBlockParent(c.LLVMGetInstructionParent(p)): p for p in probes}
        defined = capi.definitions(module)
        self.keys = {f: self._key(f) for f in defined if f in self._probes or not view.has_probes}
        self.unit = next((key.file for key in self.keys.values() if key.file), "")
        self._callees = {
            f"@{name_of(f)}": f"@{key.name.removeprefix(key.file)}" for f, key in self.keys.items()
        }

    def function(self, handle: Handle, plain: Path) -> Instrumented:
        c, view, function = capi.library(), self._view, self._reader.function(handle)
        builder = ListingBuilder((*function.source, function.file.path), self._files)
        operations = self._operations(function)
        successors, counted = list(function.successors), list(range(len(function)))
        for block, target in _suspensions(operations, function.successors, view):
            successors[block] = tuple(v for v in successors[block] if v != target)
            if not any(target in targets for targets in successors):
                successors[target], counted[target] = (), block
        walk = _Walk(function, builder, view)
        bodies = [walk.body(b, each, self._constants) for b, each in enumerate(operations)]
        branches = {b: walk.condition(b, -1) for b, to in enumerate(successors) if len(to) > 1}
        subprogram = c.LLVMGetSubprogram(handle)
        listing = builder.listing(subprogram and c.LLVMDISubprogramGetLine(subprogram), bodies)
        key, fingerprint = self.keys[handle], listing.fingerprint()
        if not view.has_probes:  # clang gives no hash, yet each program has a `main` of its own
            key = key._replace(hash=int(digest(f"{fingerprint} {successors}", 7), 16))
        return Instrumented(
            function.name,
            tuple(map(str, range(len(function)))),
            tuple(successors),
            key,
            view,
            listing,
            fingerprint,
            {number: counted[block] for number, block in walk.counters.items()},
            walk.size if view.has_probes else 1 + len(function.edges),
            walk.sites,
            branches,
            {block: cases for block, cases in enumerate(function.cases) if cases},
            self._command.source,
            self.unit,
            symbols.is_static(handle),
            symbols.is_inline(handle),
            symbols.is_address_taken(handle),
            plain,
        )

    def _key(self, function: Handle) -> FunctionKey:
        """A probe's operands are its function's name, that function's hash, and then numbers."""
        c, size, command = capi.library(), ffi.new("size_t *"), self._command
        if not self._view.has_probes:
            prefix = f"{command.source};" if symbols.is_static(function) else ""
            return FunctionKey(prefix + name_of(function), 0)
        variable, cfg_hash, *_ = capi.operands(self._probes[function])
        text = c.LLVMGetAsString(c.LLVMGetInitializer(variable), size)
        name = os.fsdecode(ffi.unpack(text, size[0]))
        name = symbols.from_frontend(name) if self._view is View.FRONTEND else name
        key = FunctionKey(name, c.LLVMConstIntGetZExtValue(cfg_hash))
        # clang may compile a module from its .pcm, and then names static functions by that.
        if key.file.endswith(".pcm"):
            return key._replace(name=command.pcm + key.name.removeprefix(key.file))
        return key

    def _operations(self, function: Function) -> list[list[str]]:
        """As a `ListedInstruction` has them."""

        def operation(instruction: Instruction, called: str) -> str:
            opcode, _, _, predicate, operands = instruction
            if opcode in ("call", "invoke"):
                return self._callees.get(called, called)
            if predicate:
                return predicate if opcode == "icmp" else f"f{predicate}"
            return "jump" if opcode == "br" and not operands else opcode

        return [
            [operation(each, called) for each, (called, _) in zip(body, origins, strict=True)]
            for body, origins in zip(function.instructions, function.origins, strict=True)
        ]


class _Walk:
    """Goes through the blocks of a function, and collects its counters and sites."""

    def __init__(self, function: Function, builder: ListingBuilder, view: View) -> None:
        self._function, self._builder, self._view = function, builder, view
        self.counters, self.sites, self.size = dict[int, int](), list[ValueSite](), 0
        self._truth_values = {
            instruction.name: (block, position)
            for block, body in enumerate(function.instructions)
            for position, instruction in enumerate(body)
            if instruction.type.endswith(("i1", "i1>"))
        }

    def body(
        self, block: int, operations: Sequence[str], constants: _Constants
    ) -> list[ListedInstruction]:
        instructions, origins = self._function.instructions[block], self._function.origins[block]
        steps: list[ListedInstruction] = []
        waiting: list[tuple[int, int]] = []  # a site's probe stands before its instruction
        for position, operation in enumerate(operations):
            operands = instructions[position].operands
            if not operation.startswith(_NO_CODE):
                if operation == "call" and not self._view.has_probes:
                    waiting.append((CALL_TARGETS, len(self.sites)))
                if waiting and operation not in ("zext", "ptrtoint"):
                    condition = self.condition(block, position)
                    self.sites += [ValueSite(*site, block, condition) for site in waiting]
                    waiting = []
                used = "" if operation in ("br", "switch") else constants(operands)
                steps.append((operation, used, self._builder.location(origins[position][1])))
            elif operation == f"{_PROBE}increment":
                self.size, self.counters[int(operands[3])] = int(operands[2]), block
            elif operation == f"{_PROBE}increment.step":
                waiting.append((SELECT, int(operands[3])))
            elif operation == f"{_PROBE}value.profile":
                waiting.append((int(operands[3]), int(operands[4])))
        return steps

    def condition(self, block: int, position: int) -> Criterion:
        function = self._function
        opcode, _, _, _, operands = function.instructions[block][position]
        (operation, origin), test = function.origins[block][position], None
        if opcode in ("br", "select"):
            selects, operation = function.selects, "if"
            test = function.comparisons.get(block) if opcode == "br" else selects[block, position]
            if where := self._truth_values.get(operands[0]):
                operation, its_origin = function.origins[where[0]][where[1]]
                operation = function.instructions[where[0]][where[1]].predicate or operation
                origin = its_origin if its_origin.line else origin
        location = self._builder.location(origin if origin.line else NOWHERE)
        if test:
            return Criterion(test.relation, location, test.bound, not test.holds)
        return Criterion(symbols.plain_symbol(operation), location)


type _Constants = Callable[[tuple[str, ...]], str]


def _constants(operands: tuple[str, ...]) -> str:
    """An integer or a named global stands for itself. Any other operand is just counted."""

    def constant(operand: str) -> str:
        if operand[0] == "@":
            return "" if operand[1] in ".0123456789" else symbols.plain_symbol(operand[1:])
        return "" if operand[0] in "%cn" else operand

    return _short_digest(",".join(map(constant, operands)))


_short_digest = cache(lambda text: digest(text, 2))


def _suspensions(
    operations: Sequence[Sequence[str]], successors: Sequence[Sequence[int]], view: View
) -> Iterator[Edge]:
    """The edges by which a coroutine suspends. They do not end its run, as it is resumed later.

    LLVM's CFGMST leaves them out too, unless SimplifyCFG turned the `switch` into a branch.
    """
    for block, targets in enumerate(successors if view.has_probes else ()):
        if len(targets) > 1 and "@llvm.coro.suspend" in operations[block]:
            for target in targets:
                only_jumps = all(each.startswith(_NO_CODE) for each in operations[target][:-1])
                only_jumps &= operations[target][-1] == "jump"
                if "@llvm.coro.end" in operations[successors[target][0] if only_jumps else target]:
                    yield block, target
                    break
