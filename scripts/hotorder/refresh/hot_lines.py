"""The hottest source lines of a snapshot, with their text if the sources are at hand."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.llvm.compile_commands import Command, database_in, read_commands
from hotorder.llvm.demangle import demangled
from hotorder.llvm.source_text import line_digests, read_lines
from hotorder.refresh.builds import Compiler
from hotorder.refresh.inputs import Input, take_snapshot
from hotorder.refresh.magic import is_module, is_snapshot
from hotorder.refresh.outputs import line_counts
from hotorder.refresh.report import HotLine


def hottest_lines(given: Input, build: Path | None, most: int, compiler: Compiler) -> list[HotLine]:
    """A line's text is looked for under the folders of `build`, where it may have moved."""
    if not (build or is_snapshot(path := given.paths[0])):
        path.stat()
        raise HotorderError(f"{path} is no snapshot, so its lines need the build that it is of")
    snapshot = take_snapshot(given, build or Path(), compiler)
    is_database = build and not is_module(build)
    commands = read_commands(database_in(build)) if build and is_database else []
    counts, symbols = Counter[tuple[str, int, str]](), dict[object, str]()
    for profiled in snapshot[0].profiled():
        listing = profiled.function.listing
        for line, count in line_counts(profiled).items():
            definition, number, text, _ = listing.lines[line]
            symbol, _, file = listing.definitions[definition]
            counts[key := (os.path.normpath(file), number, text)] += count
            symbols.setdefault(key, symbol)
    hottest = sorted(+counts, key=lambda key: (-counts[key], key))[:most]
    names, folders = demangled(symbols[key] for key in hottest), _folders(commands)
    lines_of = cache(lambda file: _texts(_candidates(file, folders)))
    return [
        HotLine(counts[key], file, number, names[symbols[key]], lines_of(file).get(text, ""))
        for key in hottest
        for file, number, text in [key]
    ]


def _folders(commands: Sequence[Command]) -> list[Path]:
    """Those of the sources and of their `-I` flags."""
    found = set()
    for command in commands:
        words = pairwise([*command.flags, ""])
        included = (flag[2:] or following for flag, following in words if flag.startswith("-I"))
        found |= {command.source.parent, *(command.folder / folder for folder in included)}
    return sorted(found)


def _candidates(file: str, folders: Sequence[Path]) -> Iterable[Path]:
    """A snapshot has only the end of a path."""
    if os.path.isabs(file) or not folders:
        return [Path(file)]
    name = os.path.basename(file)
    return {
        Path(parent, name)
        for folder in folders
        for parent, _, names in os.walk(folder)
        if name in names
    }


def _texts(files: Iterable[Path]) -> dict[str, str]:
    """Each line by its digest."""
    lines = (line for file in sorted(files) for line in read_lines(file))
    return {
        line_digests(line)[0]: line.encode("latin-1").decode(errors="replace").strip()
        for line in lines
    }
