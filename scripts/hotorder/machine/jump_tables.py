"""Where the indirect jumps of a function lead, as far as its jump tables tell.

A `switch` is compiled in one of two ways, the second if the code is position-independent:

    jmpq *TABLE(,%rax,8)          leaq   TABLE(%rip), %rdx      # may be hoisted out of a loop
                                  movslq (%rdx,%rax,4), %rax
                                  addq   %rdx, %rax
                                  jmpq   *%rax

A table's length is not stored. As in BOLT, it ends where the next begins, or at the first entry
that is no instruction of the function. A computed `goto` may load its target anywhere, so a jump
of neither form gets the labels in any other table that the function names.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from hotorder.llvm.disassembly import MachineInstruction
from hotorder.llvm.elf import Binary

MOST_ENTRIES = 2**12
NEAR = 8
"""How many instructions before a jump its table is read."""
_ABSOLUTE = re.compile(r"\*?(0x\w+)\(,%\w+,8\)")
_RELATIVE = re.compile(r"\((%\w+),%\w+,4\)")
_ADDRESS = re.compile(r"0x\w+(?=\(,%\w+,8\))|(?<=# )0x\w+")
_LOADED = re.compile(r".*\(%rip\), (%\w+) +# (0x\w+)")


class _Table(NamedTuple):
    address: int
    is_relative: bool


def jump_targets(binary: Binary, code: Sequence[MachineInstruction]) -> dict[int, list[int]]:
    """For the address of each jump through a table, the addresses in that table."""
    starts = {instruction.address for instruction in code}
    loads = [
        (index, match[1], int(match[2], 16))
        for index, (_, mnemonic, operands) in enumerate(code)
        if mnemonic == "leaq" and (match := _LOADED.match(operands))
    ]
    tables = {
        address: list(_tables_of(index, code, loads))
        for index, (address, mnemonic, operands) in enumerate(code)
        if mnemonic == "jmpq" and operands.startswith("*") and "(%rip)" not in operands
    }
    limits = {address for *_, address in loads} | {t.address for ts in tables.values() for t in ts}

    def entries(table: _Table) -> list[int]:
        form, base = ("<i", table.address) if table.is_relative else ("<Q", 0)
        width = struct.calcsize(form)
        room = [width * MOST_ENTRIES, *(a - table.address for a in limits if a > table.address)]
        content = binary.content(table.address, min(room))
        words = struct.iter_unpack(form, content[: len(content) // width * width])
        return list(takewhile(starts.__contains__, (base + word for (word,) in words)))

    found = {jump: next(filter(None, map(entries, each)), []) for jump, each in tables.items()}
    if not all(found.values()):
        named = {int(at, 16) for *_, operands in code for at in _ADDRESS.findall(operands)}
        unclaimed = named - {table.address for each in tables.values() for table in each}
        labels = [label for at in sorted(unclaimed) for label in entries(_Table(at, False))]
        found = {jump: targets or labels for jump, targets in found.items()}
    return {jump: targets for jump, targets in found.items() if targets}


def _tables_of(
    jump: int, code: Sequence[MachineInstruction], loads: Sequence[tuple[int, str, int]]
) -> Iterator[_Table]:
    """Those that it may use, the likeliest first: the last address loaded into its register."""
    for _, mnemonic, operands in reversed(code[max(jump - NEAR, 0) : jump + 1]):
        if mnemonic in ("jmpq", "movq") and (match := _ABSOLUTE.match(operands)):
            yield _Table(int(match[1], 16), is_relative=False)
            return
        if mnemonic == "movslq" and (match := _RELATIVE.match(operands)):
            own = [(index, address) for index, register, address in loads if register == match[1]]
            own.sort(key=lambda load: (load[0] > jump, abs(load[0] - jump)))
            yield from (_Table(address, is_relative=True) for _, address in own)
            return
