"""The instructions of a binary and their source locations, from LLVM's tools for object files."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hotorder.llvm import tools
from hotorder.llvm.elf import Binary, Symbol

LONGEST_GAP = 2**17
"""Disassembling so many bytes between two functions costs less than starting the tool again."""
_PREFIXES = r"(?:(?:notrack|bnd|lock|data16|cs)\s+)*"
_INSTRUCTION = re.compile(rf"(?m)^ *([0-9a-f]+):[ \t]+{_PREFIXES}(\S+)[ \t]*(.*)")


class MachineInstruction(NamedTuple):
    """In AT&T syntax. A comment after the operands has the address that `%rip` leads to."""

    address: int
    mnemonic: str
    operands: str


class Frame(NamedTuple):
    """A place in a source function, which may have been inlined."""

    symbol: str
    file: str
    line: int
    column: int
    first_line: int
    """Of the function, or 0 with `-gline-tables-only`."""


def disassemble(
    binary: Binary, functions: Iterable[Symbol]
) -> Iterator[tuple[Symbol, list[MachineInstruction]]]:
    """They go by their addresses, since the file with the code may have no symbols."""
    for run in _runs(sorted(functions)):
        limits = f"--start-address={run[0].address}", f"--stop-address={run[-1].addresses.stop}"
        options = "--disassemble", "--disassemble-zeroes", "--no-show-raw-insn", "--no-debuginfod"
        text = tools.run("llvm-objdump", *options, *limits, binary.path.absolute()).stdout
        code = [MachineInstruction(int(a, 16), m, o) for a, m, o in _INSTRUCTION.findall(text)]
        for symbol in run:
            ends = symbol.address, symbol.addresses.stop
            first, last = (bisect_left(code, end, key=lambda each: each.address) for end in ends)
            if first < last:
                yield symbol, code[first:last]


def _runs(functions: Sequence[Symbol]) -> list[list[Symbol]]:
    runs: list[list[Symbol]] = []
    for symbol in functions:
        if not runs or symbol.address - runs[-1][-1].addresses.stop > LONGEST_GAP:
            runs.append([])
        runs[-1].append(symbol)
    return runs


def inline_stacks(binary: Binary, addresses: Sequence[int]) -> dict[int, tuple[Frame, ...]]:
    """For each address, the calls through which its code was inlined and then its own place."""
    options = "--output-style=JSON", "--inlines", "--no-demangle", "--no-debuginfod"
    questions = "".join(f"{address:#x}\n" for address in addresses)
    debug_file = f"--obj={binary.debug_file.absolute()}"
    answers = tools.run("llvm-symbolizer", *options, debug_file, stdin=questions).stdout
    return {
        address: tuple(
            Frame(f["FunctionName"], f["FileName"], f["Line"], f["Column"], f["StartLine"])
            for f in reversed(json.loads(answer).get("Symbol", []))
        )
        for address, answer in zip(addresses, answers.splitlines(), strict=True)
    }
