"""An executable or a shared library, as `llvm-readelf` describes it."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools

MAGIC = b"\x7fELF"
DEBUG_FOLDER = Path("/usr/lib/debug")
_SEGMENT = re.compile(r"(?m)^ +LOAD +(0x\w+) (0x\w+) 0x\w+ (0x\w+)")
_SYMBOL = re.compile(r"(?m)^ *\d+: (\w+) +(\d+|0x\w+) (\w+) +(\w+) +\w+ +\d+ (\S+)$")


class Symbol(NamedTuple):
    """A function in the symbol table."""

    address: int
    size: int
    name: str
    ordinal: int = 0
    """For a local symbol, its place among those of its name by address, from 1."""

    @property
    def addresses(self) -> range:
        return range(self.address, self.address + self.size)


class Segment(NamedTuple):
    offset: int
    address: int
    size: int


@dataclass(frozen=True, eq=False)
class Binary:
    path: Path
    build_id: str
    """Empty if the linker gave it none."""
    segments: Sequence[Segment]
    debug_file: Path
    """The file with its symbols and line tables, which is itself unless it was stripped."""

    @cached_property
    def functions(self) -> Sequence[Symbol]:
        """By address. Of several names for one address, the first in the table stands for all."""
        table = tools.run("llvm-readelf", "--wide", "--syms", self.debug_file.absolute()).stdout
        found = [
            (int(address, 16), int(size, 0), name, kind, binding)
            for address, size, kind, binding, name in _SYMBOL.findall(table.partition(".symtab")[2])
        ]
        seen, functions = Counter[str](), dict[int, Symbol]()
        for address, size, name, kind, binding in sorted(found, key=lambda each: each[0]):
            seen[name] += binding == "LOCAL"
            if kind == "FUNC" and size:
                ordinal = seen[name] if binding == "LOCAL" else 0
                functions.setdefault(address, Symbol(address, size, name, ordinal))
        if not functions:
            raise HotorderError(f"{self.debug_file} has no symbols; do not strip it")
        return [*functions.values()]

    def require_line_tables(self) -> None:
        if not _has_section(_describe(self.debug_file), ".debug_line"):
            raise HotorderError(
                f"{self.path} has no line tables; build it with -g, or name its debug file with "
                "another --binary"
            )

    def function_at(self, address: int) -> Symbol | None:
        symbol = self.functions[bisect(self.functions, address, key=lambda s: s.address) - 1]
        return symbol if address in symbol.addresses else None

    def address_of(self, offset: int) -> int:
        """Of the byte at this offset in the file, or 0 if that is not loaded."""
        holding = (s for s in self.segments if 0 <= offset - s.offset < s.size)
        return next((s.address + offset - s.offset for s in holding), 0)

    def content(self, address: int, size: int) -> bytes:
        """What is loaded there, or as much of it as the file has."""
        for segment in self.segments:
            if 0 <= (within := address - segment.address) < segment.size:
                with self.path.open("rb") as file:
                    file.seek(segment.offset + within)
                    return file.read(min(size, segment.size - within))
        return b""


def read_binaries(paths: Sequence[Path]) -> list[Binary]:
    """Any of `paths` may be the separate debug file of another."""
    described = {path: _describe(path) for path in paths}
    with_code = [path for path in described if _has_section(described[path], ".text")]
    if not with_code:
        raise HotorderError(f"{paths[0]} has no code; give the program itself too")
    return [_binary(path, described) for path in with_code]


def _binary(path: Path, described: dict[Path, str]) -> Binary:
    own = described[path]
    build_id, given = _build_id(own), [p for p in described if p != path]

    def is_its_debug_file(other: Path) -> bool:
        theirs = described.get(other) or (_describe(other) if other.is_file() else "")
        return _has_section(theirs, ".debug_line") and _build_id(theirs) == build_id

    candidates = [path, *(given if build_id else ()), *_usual_places(path, own, build_id)]
    if not (debug_file := next(filter(is_its_debug_file, candidates), None)):
        debug_file = path
    segments = [Segment(*(int(field, 16) for field in each)) for each in _SEGMENT.findall(own)]
    return Binary(path, build_id, segments, debug_file)


def _usual_places(path: Path, description: str, build_id: str) -> Iterator[Path]:
    """Where GDB looks for a separate debug file."""
    if build_id:
        yield DEBUG_FOLDER / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    if link := re.search(r"'.gnu_debuglink':\n\[ +0\] (.*)", description):
        folder = path.resolve().parent
        for place in (folder, folder / ".debug", DEBUG_FOLDER / folder.relative_to("/")):
            yield place / link[1]


def _describe(path: Path) -> str:
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise HotorderError(f"{path} is not an ELF executable or shared library")
    options = "--wide", "--headers", "--notes", "--string-dump=.gnu_debuglink"
    description = tools.run("llvm-readelf", *options, path.absolute()).stdout
    if not re.search(r"Type: +(EXEC|DYN)", description):
        raise HotorderError(f"{path} is not linked; give the executable or shared library")
    if (machine := re.findall(r"Machine: +(.*)", description)[0]).upper()[-6:] != "X86-64":
        raise HotorderError(f"{path} is for {machine}, and hotorder reads only x86-64 code")
    return description


def _has_section(description: str, name: str) -> bool:
    return bool(re.search(rf"\] {re.escape(name)} +PROGBITS", description))


def _build_id(description: str) -> str:
    return "".join(re.findall(r"Build ID: (\w+)", description)[:1])
