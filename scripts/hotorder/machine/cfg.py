"""The control-flow graph of a function of x86-64 code."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from hotorder.core.cfg import Graph, reachable
from hotorder.llvm.disassembly import MachineInstruction, disassemble
from hotorder.llvm.elf import Binary, Symbol
from hotorder.machine.jump_tables import jump_targets

_STOPS = ("ret", "ud2", "int3", "hlt")
_TARGET = re.compile(r"0x\w+")
_NO_RETURN = re.compile(
    r"<(abort|_?exit|__assert_fail|__stack_chk_fail|_*(sig)?longjmp\w*|__cxa_(re)?throw"
    r"|_Unwind_Resume|__clang_call_terminate|_ZSt\d+__throw_\w+)[@>]"
)


class MachineCall(NamedTuple):
    """A call, or a jump to another function."""

    block: int
    address: int
    target: int | None
    """None if it goes through a pointer."""


@dataclass(frozen=True, eq=False)
class MachineFunction(Graph):
    """Block 0 has no code and leads to the first instruction, which a loop may jump back to.

    The last block has none either. It is where a branch to another function leads.
    """

    symbol: Symbol
    bodies: Sequence[Sequence[MachineInstruction]]

    @cached_property
    def block_at(self) -> Mapping[int, int]:
        """For the address of each instruction."""
        return {each.address: block for block, body in enumerate(self.bodies) for each in body}

    @cached_property
    def reached(self) -> set[int]:
        """Landing pads are not, as no edge stands for an exception."""
        return reachable([0], self.successors.__getitem__)

    @cached_property
    def calls(self) -> Sequence[MachineCall]:
        """A conditional tail call is left out, as no block has its count."""
        return [
            MachineCall(block, each.address, target_of(each))
            for block in sorted(self.reached)
            for each in self.bodies[block]
            if is_call(each) or (each.mnemonic.startswith("jmp") and not self.successors[block])
        ]


def read_functions(binary: Binary, symbols: Iterable[Symbol]) -> Iterator[MachineFunction]:
    """Their callees are read too, to learn which never return."""
    codes = dict(disassemble(binary, symbols))
    called = {target_of(each) for code in codes.values() for each in code if is_call(each)}
    others = [s for s in binary.functions if s.address in called and s not in codes]
    everything = chain(codes.items(), disassemble(binary, others))
    fatal = {symbol.address for symbol, code in everything if not _may_return(symbol, code)}
    for symbol, code in codes.items():
        yield recover(symbol, code, jump_targets(binary, code), fatal)


def _may_return(symbol: Symbol, code: Sequence[MachineInstruction]) -> bool:
    return any(
        "ret" in each.mnemonic + each.operands[:3]
        or (each.mnemonic[0] == "j" and (target_of(each) or -1) not in symbol.addresses)
        for each in code
    )


def is_call(instruction: MachineInstruction) -> bool:
    return instruction.mnemonic.startswith("call")


def target_of(instruction: MachineInstruction) -> int | None:
    """Of a direct jump or call."""
    match = _TARGET.match(instruction.operands)
    return int(match[0], 16) if match else None


def is_padding(instruction: MachineInstruction) -> bool:
    return instruction.mnemonic.startswith(("nop", "int3")) or instruction.operands == "%ax, %ax"


def recover(
    symbol: Symbol,
    code: Sequence[MachineInstruction],
    tables: Mapping[int, Sequence[int]],
    fatal: Container[int | None],
) -> MachineFunction:
    """`tables` has the targets of indirect jumps, and `fatal` the callees that never return."""
    positions = {each.address: position for position, each in enumerate(code)}
    ends = [position for position, each in enumerate(code) if _ends_block(each, fatal)]
    targets = {target_of(code[end]) for end in ends if code[end].mnemonic[0] == "j"}
    targets.update(*tables.values())
    leaders = {0, len(code), *(end + 1 for end in ends)}
    leaders |= {_after_padding(code, end + 1) for end in ends}
    leaders |= {positions[target] for target in targets if target in positions}
    bodies = [[], *(code[start:stop] for start, stop in pairwise(sorted(leaders))), []]
    starts: dict[int | None, int] = {body[0].address: b for b, body in enumerate(bodies) if body}
    outside = len(bodies) - 1

    def successors_of(block: int) -> list[int]:
        last = bodies[block][-1]
        if last.address in tables:
            return [starts[target] for target in tables[last.address]]
        if last.mnemonic.startswith("jmp"):
            return [starts[target]] if (target := target_of(last)) in starts else []
        if last.mnemonic[0] == "j":
            return [starts.get(target_of(last), outside), block + 1]
        return [] if _ends_block(last, fatal) else [block + 1]

    successors = [[1], *map(successors_of, range(1, outside)), []]
    # A jump with no known table may lead to any code that nothing else does, or be a tail call.
    live = [b for b, body in enumerate(bodies) if not all(map(is_padding, body))]
    led_to = {target for block in (0, *live) for target in successors[block]}
    led_to |= {target for block in [*led_to] for target in successors[block]}  # through padding
    if orphans := [block for block in live if block not in led_to]:
        for block in live:
            last = bodies[block][-1]
            if last.mnemonic == "jmpq" and not successors[block] and "(%rip)" not in last.operands:
                successors[block] = [*orphans, outside]
    names = ("entry", *(f"{body[0].address:x}" for body in bodies if body), "outside")
    unique = tuple(tuple(dict.fromkeys(each)) for each in successors)
    return MachineFunction(symbol.name, names, unique, symbol, bodies)


def _after_padding(code: Sequence[MachineInstruction], position: int) -> int:
    return next((p for p in range(position, len(code)) if not is_padding(code[p])), len(code))


def _ends_block(instruction: MachineInstruction, fatal: Container[int | None]) -> bool:
    _, mnemonic, operands = instruction
    if is_call(instruction):
        return target_of(instruction) in fatal or bool(_NO_RETURN.search(operands))
    is_return = mnemonic == "rep" and operands.startswith("ret")
    return mnemonic[0] == "j" or mnemonic.startswith(_STOPS) or is_return
