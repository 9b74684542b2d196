"""Having clang place its `-fprofile-generate` counters in a file, and finding where it put them."""

import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from sys import intern

from hotorder.core.cfg import CallSite, Detail, Edge, Function
from hotorder.llvm import capi, symbols
from hotorder.llvm.capi import Handle, ffi, name_of
from hotorder.llvm.clang import compile_until
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.instrumented import SELECT, Instrumented, ValueSite
from hotorder.llvm.read import Reader
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.tokens import Tokenizer, operation_of

_PROBE = "@llvm.instrprof."
"""How the names of the intrinsics begin that stand for counters until code is generated."""
_NO_CODE = ("phi", "jump", "@llvm.lifetime.", _PROBE)
_DETAIL = Detail.INSTRUCTIONS | Detail.ORIGINS | Detail.LABELS


def dump_instrumented(command: Command, flags: Sequence[str], folder: Path) -> list[Path]:
    """The IR of a file just after its counters were placed, and again with lines if it has none.

    The second cannot replace the first: now and then debug information changes a function's hash.
    """
    exact = _dump(command, flags, folder / "exact")
    if b"!DICompileUnit(" in exact.read_bytes():
        return [exact]
    return [exact, _dump(command, flags, folder / "lines", "-gline-tables-only", "-gcolumn-info")]


def read_instrumented(
    dumps: Sequence[Path], command: Command, known: Container[FunctionKey]
) -> list[Instrumented]:
    """The functions of one file's dumps, less the inline ones that are `known` already."""
    exact, *others = dumps
    functions = {f.key.name: f for f in _read(exact, command, lambda key: key not in known)}
    for path in others:
        for twin in _read(path, command, lambda key: key.name in functions):
            function = functions[twin.key.name]
            if function.shape == twin.shape:
                functions[twin.key.name] = replace(
                    function, sites=twin.sites, tokens=twin.tokens, decisions=twin.decisions
                )
    return list(functions.values())


def _dump(command: Command, flags: Sequence[str], folder: Path, *options: str) -> Path:
    # Later releases of LLVM know the pass by the second name.
    dump = ["-mllvm", "-print-after=pgo-instr-gen,ctx-instr-gen"]
    dump += ["-mllvm", f"-ir-dump-directory={folder}", "-w", "-fdiscard-value-names"]
    compile_until(command, flags, "PGOInstrumentationGen", *dump, *options)
    return next(folder.glob("*.ll"))


def _read(
    path: Path, command: Command, wanted: Callable[[FunctionKey], bool]
) -> list[Instrumented]:
    """Also replaces the dump by bitcode without the counters, for the predictor to read."""
    c, plain, functions = capi.library(), path.with_name("plain.bc"), []
    with capi.parsed(path) as module:
        intrinsics = (f for f in capi.functions(module) if f"@{name_of(f)}".startswith(_PROBE))
        probes = [probe for intrinsic in intrinsics for probe in capi.users(intrinsic)]
        owners = {c.LLVMGetBasicBlockParent(c.LLVMGetInstructionParent(p)): p for p in probes}
        keys = {f: _key(owners[f], command) for f in capi.definitions(module) if f in owners}
        names = {f"@{name_of(function)}": key.name for function, key in keys.items()}
        file = next((key.file for key in keys.values() if key.file), "")
        vtables = [
            f"{file};{symbol}" if symbols.is_static(table) else symbol
            for table in capi.variables(module)
            if (symbol := name_of(table)).startswith(("_ZTV", "_ZTC"))
        ]
        reader, tokenizer = Reader(module, path, _DETAIL), Tokenizer()
        for handle in (function for function, key in keys.items() if wanted(key)):
            function = reader.function(handle)
            blocks = _Blocks(function, tokenizer, names)
            functions.append(Instrumented(
                function.name, tuple(map(str, range(len(function)))), tuple(blocks.successors),
                keys[handle], symbols.is_static(handle), command.source, plain,
                blocks.counters, blocks.sites, blocks.calls, blocks.tokens, blocks.decisions,
                symbols.is_inline(handle), symbols.is_address_taken(handle),
                _cases(function), vtables,
            ))  # fmt: skip
        for probe in probes:
            c.LLVMInstructionEraseFromParent(probe)
        capi.write(module, plain)
    path.unlink()
    return functions


def _key(probe: Handle, command: Command) -> FunctionKey:
    """A probe's operands are its function's name, that function's hash, and then numbers."""
    c, size = capi.library(), ffi.new("size_t *")
    variable, cfg_hash, *_ = capi.operands(probe)
    text = c.LLVMGetAsString(c.LLVMGetInitializer(variable), size)
    key = FunctionKey(os.fsdecode(ffi.unpack(text, size[0])), c.LLVMConstIntGetZExtValue(cfg_hash))
    # clang may compile a module from its .pcm, and then names static functions by that.
    if key.file.endswith(".pcm"):
        return key._replace(name=command.pcm + key.name.removeprefix(key.file))
    return key


class _Blocks:
    """The fields of `Instrumented` that come from a function's instructions."""

    def __init__(self, function: Function, tokenizer: Tokenizer, names: Mapping[str, str]) -> None:
        operations = [[*map(operation_of, body)] for body in function.instructions]
        self.successors = successors = list(function.successors)
        counted = list(range(len(function)))  # the block whose runs a counter in each block counts
        for block, target in list(_suspensions(operations, successors)):
            successors[block] = tuple(v for v in successors[block] if v != target)
            if not any(target in targets for targets in successors):
                successors[target], counted[target] = (), block
        self.counters, self.sites, self.calls = dict[int, int](), [], []
        self.tokens, self.decisions, names_of = [], [], tokenizer.decisions(function)
        for block, body in enumerate(function.instructions):
            tokens: list[str] = []
            waiting: list[tuple[int, int]] = []  # a site's probe stands before its instruction
            for position, operation in enumerate(operations[block]):
                operands = body[position].operands
                if operation == f"{_PROBE}increment":
                    self.counters[int(operands[3])] = counted[block]
                elif operation == f"{_PROBE}increment.step":
                    waiting.append((SELECT, int(operands[3])))
                elif operation == f"{_PROBE}value.profile":
                    waiting.append((int(operands[3]), int(operands[4])))
                elif not operation.startswith(_NO_CODE):
                    origin = function.origins[block][position][1]
                    tokens += tokenizer.tokens(operation, operands, origin)
                    if waiting and operation not in ("zext", "ptrtoint"):
                        decision = names_of(block, position)
                        self.sites += [ValueSite(*site, block, decision) for site in waiting]
                        waiting = []
                    if operation[0] == "@" and not operation.startswith("@llvm."):
                        callee = names.get(operands[-1], operation[1:])
                        self.calls.append(CallSite(block, position, callee))
            self.tokens.append(tuple(map(intern, dict.fromkeys(tokens))))
            self.decisions.append(names_of(block, -1) if len(successors[block]) > 1 else ())


def _cases(function: Function) -> dict[Edge, frozenset[str]]:
    cases = defaultdict[Edge, set[str]](set)
    for block, body in enumerate(function.instructions):
        if body[-1].opcode == "switch":
            default, *targets = function.labels[block][-1]
            cases[block, default] = set()
            for target, constant in zip(targets, body[-1].operands[1:], strict=True):
                cases[block, target].add(constant)
    return {edge: frozenset(constants) for edge, constants in cases.items()}


def _suspensions(
    operations: Sequence[Sequence[str]], successors: Sequence[Sequence[int]]
) -> Iterator[Edge]:
    """The edges by which a coroutine suspends. They do not end its run, as it is resumed later.

    LLVM's CFGMST leaves them out too, unless SimplifyCFG turned the `switch` into a branch.
    """
    for block, targets in enumerate(successors):
        if len(targets) > 1 and "@llvm.coro.suspend" in operations[block]:
            for target in targets:
                only_jumps = all(operation.startswith(_NO_CODE) for operation in operations[target])
                if "@llvm.coro.end" in operations[successors[target][0] if only_jumps else target]:
                    yield block, target
                    break
