"""Making the `Listing` of a function, for which the lines of its source files are read."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache, cached_property
from pathlib import Path

from hotorder.core.cfg import NOWHERE, Origin
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.listing import (
    Line,
    ListedInstruction,
    Listing,
    Location,
    SourceDefinition,
    digest,
)

LONGEST_LINE = 400
"""Of a longer line, a location has only so many characters on either side for its text."""
MOST_LINES = 10**7
_LINE_MARKER = re.compile(r'\s*#\s*(?:line\s+)?([1-9]\d*)\s+"(.+)"')
_WORD = re.compile(r"\w+")


class SourceFiles:
    """The text of the source files that one command compiles, each read once."""

    def __init__(self, command: Command) -> None:
        self._command, self.lines = command, cache(self._lines)
        self._digests = cache(line_digests)
        self.at = cache(self._at)

    def _lines(self, path: str) -> Sequence[str]:
        return read_lines(self._command.folder / path) or self._parts.get(Path(path).name, [])

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        """The files that an amalgamation was made of, and that only its `#line`s still name."""
        parts, current = defaultdict[str, list[str]](list), list[str]()
        for line in read_lines(self._command.folder / self._command.source):
            if (marker := _LINE_MARKER.match(line)) and (before := int(marker[1]) - 1) < MOST_LINES:
                current = parts[Path(marker[2]).name]
                current[before:] = [""] * (before - len(current))
            else:
                current.append(line)
        return parts

    def _at(self, path: str, number: int, column: int) -> tuple[str, str, str, int]:
        """The digests of a line, of its words and of its rest, and the column without spaces."""
        lines, start = self.lines(path), max(column - 1, 0)
        text = lines[number - 1] if 0 < number <= len(lines) else ""
        near = text[max(start - LONGEST_LINE, 0) : start + LONGEST_LINE]
        if column and 0 < len(text) <= LONGEST_LINE:
            column = len(_dense(text[:start])) + 1
        return *self._digests(near), digest(_dense(text[start : start + LONGEST_LINE])), column


class ListingBuilder:
    """Numbers the locations of one function as they are met."""

    def __init__(self, own: SourceDefinition, files: SourceFiles) -> None:
        self._files, self._locations = files, list[Location]()
        self._definitions: dict[SourceDefinition, int] = {own: 0}
        self._lines: dict[Line, int] = {}
        self._indexes: dict[Origin, int | None] = {NOWHERE: None}

    def location(self, origin: Origin) -> int | None:
        if origin not in self._indexes:
            call, path = self.location(origin.call or NOWHERE), origin.file.path
            text, words, rest, column = self._files.at(path, origin.line, origin.column)
            definition = _index(self._definitions, (*origin.function, path))
            line = _index(self._lines, (definition, origin.line, text, words))
            self._indexes[origin] = len(self._locations)
            self._locations.append((line, column, origin.discriminator, origin.factor, call, rest))
        return self._indexes[origin]

    def listing(self, first_line: int, bodies: Sequence[Sequence[ListedInstruction]]) -> Listing:
        return Listing([*self._definitions], first_line, [*self._lines], self._locations, bodies)


def read_lines(path: Path) -> list[str]:
    """Latin-1 keeps columns, which count bytes. A `#line` may name a file that is not there."""
    content = path.read_bytes() if path.is_file() else b""
    return [line.decode("latin-1") for line in content.splitlines()]


def line_digests(text: str) -> tuple[str, str]:
    """That of a line, and those of its words."""
    words = (digest(word, 2) for word in dict.fromkeys(_WORD.findall(text)))
    return digest(_dense(text)), " ".join(words)


def _dense(text: str) -> str:
    return "".join(text.split())


def _index[Item: Hashable](indexes: dict[Item, int], item: Item) -> int:
    return indexes.setdefault(item, len(indexes))
