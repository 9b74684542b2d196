"""A function's instructions and their source locations, with digests in the place of source text.

This is what `refresh` knows of a function's code, and what a snapshot stores of it. It is plain
lists, so that the thousands of functions that did not change cost little to load. The forms that
matching needs are derived from it: *tokens* for the alignment, and `Origin`s for provenance.
"""

from collections.abc import Iterator, Sequence
from hashlib import blake2s
from typing import NamedTuple

from hotorder.core.cfg import NOWHERE, File, Origin, Source
from hotorder.llvm.symbols import plain_symbol

type SourceDefinition = tuple[str, str, str]
"""A source function's symbol, the file that was compiled if it is static, and its own file."""
type Line = tuple[int, int, str, str]
"""The index of its definition, its number, the digest of its text, and those of its words."""
type Location = tuple[int, int, int, int, int | None, str]
"""The index of its line, its column, discriminator and duplication factor, the index of the call
through which it was inlined, and the digest of the line from that column on. White space counts
neither in a digest nor in a column, so that indenting a line changes nothing."""
type ListedInstruction = tuple[str, str, int | None]
"""An instruction: its operation, the digest of its constants, and the index of its location.

An operation is an opcode, a comparison's predicate, `jump`, `@callee`, or `@;callee` for a static
function of the same file."""


def digest(text: str, size: int = 4) -> str:
    """The empty text, which stands for a line that could not be read, has the empty digest."""
    return text and blake2s(text.encode(errors="replace"), digest_size=size).hexdigest()


class Listing(NamedTuple):
    definitions: Sequence[SourceDefinition]
    """Its own, and then those of the functions that were inlined into it."""
    first_line: int
    lines: Sequence[Line]
    locations: Sequence[Location]
    """A call stands before what was inlined at it."""
    bodies: Sequence[Sequence[ListedInstruction]]
    """Of each block, less the instructions that make no code."""

    def position(self, location: int) -> tuple[int, int]:
        """Its line's number and its column."""
        line, column, *_ = self.locations[location]
        return self.lines[line][1], column

    def text(self, location: int | None) -> tuple[str, str, str]:
        """The digests of its line, of the rest of that, and of the calls that inlined it."""
        if location is None:
            return "", "", ""
        line, _, _, _, call, rest = self.locations[location]
        outer_line, outer_rest, callers = self.text(call)
        return self.lines[line][2], rest, outer_line and f"{callers}>{outer_rest}"

    def tokens(self) -> list[tuple[str, ...]]:
        """What each block can be recognized by after an edit: operations, constants and text.

        Line numbers are left out, since any edit above a block changes those.
        """
        texts = [self.text(location) for location in range(len(self.locations))]
        words = [[f"'{word}" for word in line[3].split()] for line in self.lines]

        def of_block(body: Sequence[ListedInstruction]) -> Iterator[str]:
            for operation, constants, location in body:
                if operation == "jump":
                    continue
                yield (operation := _portable(operation))
                yield f"{operation} {constants}"
                if location is not None and texts[location][0]:
                    line, rest, callers = texts[location]
                    yield from (f"#{line}", f"{operation} #{rest}")
                    yield from words[self.locations[location][0]]
                    yield from (callers, callers + line) if callers else ()

        return [tuple(dict.fromkeys(of_block(body))) for body in self.bodies]

    def fingerprint(self) -> str:
        """Equal for the same instructions from the same text, wherever that stands."""
        texts = {None: None} | {at: self.text(at) for at in range(len(self.locations))}
        steps = [
            [(_portable(operation), constants, texts[at]) for operation, constants, at in body]
            for body in self.bodies
        ]
        return digest(repr(steps), 8)

    def origins(self) -> dict[int | None, Origin]:
        """The origin of each location. All builds then agree on a function's `source_of`."""
        sources = [(source_of(each), File(each[2], path=each[2])) for each in self.definitions]
        origins: dict[int | None, Origin] = {None: NOWHERE}
        for index, (line, column, discriminator, factor, call, _) in enumerate(self.locations):
            definition, number, _, _ = self.lines[line]
            (function, file), caller = sources[definition], None if call is None else origins[call]
            origins[index] = Origin(function, number, column, discriminator, factor, caller, file)
        return origins


def source_of(definition: SourceDefinition) -> Source:
    """A build may hold several programs, so even a symbol such as `main` goes with its file."""
    symbol, unit, file = definition
    return Source(symbol, unit or file)


def _portable(operation: str) -> str:
    return f"@{plain_symbol(operation[1:])}" if operation[0] == "@" else operation
