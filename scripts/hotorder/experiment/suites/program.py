"""What the stages need to know of a program, whatever its suite's layout."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from hotorder.llvm.compile_commands import Command

CODE = {".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".inc", ".def"}


class Recipe(NamedTuple):
    commands: Sequence[Command]
    ldflags: Sequence[str]
    copy_of: Path | None = None
    """The user's folder, if the commands run in a scratch copy of it."""
    lenient: bool = False
    """Whether to leave out a file that does not compile and a library that is not there."""

    def original(self, file: Path) -> Path:
        if self.copy_of and file.is_relative_to(scratch := self.commands[0].folder):
            return self.copy_of / file.relative_to(scratch)
        return file


@dataclass(frozen=True)
class Run:
    """One input. The program is started as `./a.out`, in a scratch folder that holds `files`."""

    number: int
    args: Sequence[str]
    stdin: str | None
    files: Mapping[str, Path]
    """What to copy, by its path from the scratch folder, at most two levels up."""
    status: int = 0
    repeat: int | None = None
    """cBench's repeat count."""


class Suite(Protocol):
    @property
    def programs(self) -> list[str]:
        """All programs, also those outside the default selection."""

    @property
    def selection(self) -> list[str]:
        """The programs that are scored by default."""

    def family(self, program: str) -> str:
        """Programs that share code have the same family."""

    def archives(self, program: str) -> list[Path]:
        """The downloads that `recipe` and `runs` need. The two stamps do without them."""

    def build_stamp(self, program: str) -> str:
        """Changes with the sources and flags. Programs with equal stamps are built once."""

    def run_stamp(self, program: str) -> str:
        """Changes with the runs and their files."""

    def recipe(self, program: str, scratch: Path) -> Recipe: ...

    def runs(self, program: str) -> list[Run]: ...


def stamp(description: object, files: Iterable[Path]) -> str:
    """A digest of a description and of the names and contents of files."""
    digest = hashlib.sha1(repr(description).encode())
    for path in sorted(files):
        if path.is_file():
            digest.update(bytes(path.relative_to(path.parent)) + path.read_bytes())
    return digest.hexdigest()
