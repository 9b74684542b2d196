"""GCC's `.gcda` files, as its own `gcov --json-format` reads them.

A `.gcda` file has only counters. The `.gcno` file beside it says which lines they count, and GCC
writes that only with `--coverage` or `-ftest-coverage`. For a profile of plain `-fprofile-generate`
we have GCC compile the file again, into a folder of ours, to get it.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.compilers import located_compiler

MAGIC = b"adcg"
_GCC = re.compile(r"(.*-)?(?:gcc|g\+\+|cc|c\+\+)(-[\d.]+)?")
_STAMP = slice(8, 12)
"""The bytes by which gcov tells that a `.gcno` and a `.gcda` come from one compilation."""

_FUNCTION = re.compile(rb"(?s)\0\0\0\x01[\x03\x0c]\0\0\0(.{4})(.{8})")
"""A function's tag and length in a `.gcda`, then its number and its two checksums."""

type FileLine = tuple[str, int]


@dataclass
class LineCounts:
    """The sums over all files of a program, and over the instances of each template."""

    lines: Counter[FileLine] = field(default_factory=Counter)
    arcs: dict[FileLine, list[list[int]]] = field(default_factory=lambda: defaultdict(list))
    """For each copy of a line, how often each successor of each of its branches was taken."""
    entries: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By file and symbol. The calls that GCC inlined before it placed counters are not in it."""
    entries_at: Counter[FileLine] = field(default_factory=Counter)
    """The same by the first line."""
    starts: dict[tuple[str, str], int] = field(default_factory=dict)
    """The first line of each function, by file and symbol."""


def read(path: Path, commands: Sequence[Command], jobs: int) -> LineCounts:
    """`path` is one `.gcda` file or a folder with some, from the build of `commands`."""
    files = sorted(path.rglob("*.gcda")) if path.is_dir() else [path]
    if not files:
        raise HotorderError(f"{path} is a folder with no .gcda file")
    counts = LineCounts()
    with ThreadPoolExecutor(jobs) as pool:
        for report in pool.map(lambda file: _report(file, commands), files):
            for file in report["files"]:
                name = os.path.normpath(Path(report["current_working_directory"], file["file"]))
                for function in file["functions"]:
                    counts.entries[name, function["name"]] += function["execution_count"]
                    counts.entries_at[name, function["start_line"]] += function["execution_count"]
                    counts.starts[name, function["name"]] = function["start_line"]
                for line in file["lines"]:
                    counts.lines[name, line["line_number"]] += line["count"]
                    if arcs := list(_arcs(line["branches"])):
                        counts.arcs[name, line["line_number"]].append(arcs)
    return counts


def _arcs(branches: Sequence[Any]) -> Iterator[int]:
    """gcov lists a call that may throw as a branch too: an arc, and then that of the exception."""
    throws = [branch["throw"] for branch in branches]
    for branch, this, following in zip(branches, throws, [*throws[1:], False], strict=False):
        if not (this or following):
            yield branch["count"]


def _report(data: Path, commands: Sequence[Command]) -> Any:
    """gcov's JSON for one file."""
    stem = re.sub(r".*#", "", data.stem)  # `-fprofile-dir` spells the whole path with `#`
    named = [c for c in commands if re.search(rf"(^|-){_names(c)}$", stem)]
    if (own := data.with_suffix(".gcno")).exists():
        command, notes = (named or commands)[0], own.read_bytes()
    elif found := next(((c, made) for c in named if (made := _notes(data, c))), None):
        command, notes = found
    else:
        raise HotorderError(
            f"{data} has no .gcno beside it, and fits no file of the old build; give that with the "
            "sources, flags and folder that GCC compiled"
        )
    if (answer := _gcov(data, notes, command)).stderr:
        raise HotorderError(f"gcov cannot read {data}: {tools.first_error(answer.stderr)}")
    return json.loads(answer.stdout)


def _notes(data: Path, command: Command) -> bytes | None:
    """The `.gcno` that `data` would have had, or None if it is not of this source.

    GCC numbers a static function by the name of the object file, which is not ours to write. So
    each function is found by its checksums, and given the number that it has in `data`.
    """
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-fprofile-generate", "-ftest-coverage", "-w", "-S", "-o", f"{folder}/unit.s"]
        _run([_programs(command)[0], *command.arguments, *flags], command.folder)
        notes, content = bytearray(Path(folder, "unit.gcno").read_bytes()), data.read_bytes()
    notes[_STAMP] = content[_STAMP]
    functions = _FUNCTION.findall(content)
    found = {notes.find(checksums): number for number, checksums in functions if checksums in notes}
    for position, number in found.items():
        notes[position - len(number) : position] = number
    # A function with no location, such as a thunk, has counters and no notes.
    return bytes(notes) if 2 * len(found) > len(functions) or not functions else None


def _gcov(data: Path, notes: bytes, command: Command) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(data, Path(folder, "unit.gcda"))
        Path(folder, "unit.gcno").write_bytes(notes)
        options = ["--json-format", "--stdout", "--branch-probabilities"]
        return _run([_programs(command)[1], *options, "unit.gcda"], Path(folder))


def _names(command: Command) -> str:
    return f"{re.escape(command.source.stem)}({re.escape(command.source.suffix)})?"


def _programs(command: Command) -> tuple[Path, Path]:
    """The GCC that the database names and its gcov. If it names none, those on PATH."""
    gcc = located_compiler(command)
    if not (name := _GCC.fullmatch(gcc.name)):
        return Path("g++" if "++" in Path(command.driver).name else "gcc"), Path("gcov")
    gcov = gcc.with_name(f"{name[1] or ''}gcov{name[2] or ''}")
    return gcc, gcov if gcov.exists() else Path(gcov.name)


def _run(line: Sequence[str | Path], folder: Path) -> subprocess.CompletedProcess[str]:
    if not shutil.which(line[0]):
        raise HotorderError(f"a profile of GCC needs {line[0]}, which is not installed")
    result = subprocess.run(
        line, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if result.returncode and not result.stdout:
        raise HotorderError(f"{Path(line[0]).name} failed: {tools.first_error(result.stderr)}")
    return result
