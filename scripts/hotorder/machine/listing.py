"""The source locations of machine code, in the form that those of IR have."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from hotorder.core.cfg import NOWHERE, File, Origin, Source
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.disassembly import Frame, MachineInstruction, inline_stacks
from hotorder.llvm.elf import Binary
from hotorder.llvm.listing import Listing
from hotorder.llvm.source_text import ListingBuilder, SourceFiles
from hotorder.machine.cfg import MachineFunction, is_padding


def listings(
    binary: Binary, functions: Sequence[MachineFunction], found_at: Callable[[str], str] = str
) -> Iterator[tuple[MachineFunction, Listing]]:
    """Of the functions that have lines. `found_at` tells where a source file lies now."""
    stacks = inline_stacks(binary, [address for f in functions for address in f.block_at])
    files = SourceFiles(Command(Path.cwd(), Path()))
    file_of = cache(lambda name: File(name, path=found_at(name)))

    @cache
    def origin(stack: tuple[Frame, ...]) -> Origin:
        *outer, (symbol, file, line, column, _) = stack
        call = origin(tuple(outer)) if outer else None
        return Origin(Source(unsuffixed(symbol)), line, column, call=call, file=file_of(file))

    for function in functions:
        located = (stack[0] for at in function.block_at if (stack := stacks[at]) and stack[0].line)
        if own := next(located, None):
            builder = ListingBuilder((unsuffixed(own.symbol), "", file_of(own.file).path), files)
            bodies = [
                [
                    (_operation(each), "", builder.location(origin(stack) if stack else NOWHERE))
                    for each in body
                    for stack in [stacks[each.address]]
                ]
                for body in function.bodies
            ]
            yield function, builder.listing(own.first_line, bodies)


def unsuffixed(symbol: str) -> str:
    """Compilers name the clones and parts of a function `f.specialized.1` or `f.cold`."""
    return symbol.partition(".")[0]


def _operation(instruction: MachineInstruction) -> str:
    """`call`, `br` and `jump` as in IR. Any other instruction is a `value`."""
    _, mnemonic, operands = instruction
    if mnemonic.startswith("call"):
        return "call"
    if is_padding(instruction) or (mnemonic.startswith("jmp") and not operands.startswith("*")):
        return "jump"
    return "br" if mnemonic[0] == "j" else "value"
