"""A build's compile_commands.json, reduced to commands that write nothing into the build."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools

SOURCES = {".c", ".i", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP", ".ii", ".m", ".mm"}
_LAUNCHER = re.compile(r"(.*/)?(ccache|sccache|distcc|icecc|env)|\w+=.*")
_DROPPED_PAIRS = re.compile(r"-o|-M[FTQJ]|--serialize-diagnostics|-Xclang -include-pch")
_DROPPED = re.compile(
    r"""-c | -S | -o.+ | -M[A-Z]* | -M[FTQJ].+ | -Wp,-M.* | --?save-(temps|stats).* | --?coverage
    | -g(split-dwarf|embed-source).*
    | -f(no-|cs-)?profile-(generate|use|instr-|sample-use|arcs).* | -f(test-)?coverage.*
    | -f(time-trace|stack-usage|proc-stat-report|(save-)?optimization-record).*
    | -fdebug-(prefix-map|compilation-dir)=.* | -ffile-compilation-dir=.*""",
    re.VERBOSE,
)


class Command(NamedTuple):
    """How one file is compiled, less the outputs and any profile that the build uses or makes."""

    folder: Path
    source: Path
    driver: str
    arguments: tuple[str, ...]


def read_commands(path: Path) -> list[Command]:
    """The C and C++ files of a compilation database."""
    try:
        entries = json.loads(path.read_bytes())
        if not isinstance(entries, list):
            raise ValueError("it is not a list")
        commands = [_command(entry, path.absolute().parent) for entry in entries]
    except KeyError as error:
        raise HotorderError(f"{path} is damaged: an entry lacks {error}") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise HotorderError(f"{path} is not a compilation database: {error}") from None
    commands = list(filter(_makes_code, commands))
    if not commands:
        raise HotorderError(f"{path} lists no C or C++ file")
    for command in commands:
        for needed in (command.folder, command.source):
            if not needed.exists():
                raise HotorderError(f"{path} names {needed}, which does not exist")
    return list(dict.fromkeys(commands))


def compile_until(command: Command, flags: Sequence[str], last: str, *options: str) -> str:
    """Run clang until its optimizer has finished the pass of the class `last`. Returns its log.

    No `opt` pipeline stands in for this: the counters depend on every choice that clang makes
    before them, and the thresholds of its early inliner cannot be written in one.
    """
    line = [str(tools.locate(command.driver)), *flags, *command.arguments, *options]
    with tempfile.TemporaryDirectory() as folder:
        line += ["-fintegrated-cc1", "-Xclang", "-fdebug-pass-manager", "-c", "-emit-llvm"]
        with subprocess.Popen(
            [*line, "-o", f"{folder}/unused"],
            cwd=command.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as clang:
            assert clang.stdout
            log, reached = list[str](), False
            for said in clang.stdout:
                if said.startswith("Running pass: "):
                    if reached:
                        clang.kill()
                        return "".join(log)
                    reached = said.split()[2] == last
                elif not said.startswith(("Running ", "Invalidating ", "Clearing ", "Skipping ")):
                    log.append(said)
    cause = tools.first_error("".join(log)) or f"clang never ran {last}"
    raise HotorderError(f"cannot compile {command.source}: {cause}")


def _command(entry: dict[str, Any], base: Path) -> Command:
    folder = base / entry["directory"]
    words = entry["arguments"] if "arguments" in entry else shlex.split(entry["command"])
    compiler, *arguments = dropwhile(_LAUNCHER.fullmatch, words)
    driver = "clang++" if "++" in Path(compiler).name else "clang"
    source = Path(os.path.normpath(folder / entry["file"]))
    return Command(folder, source, driver, tuple(_kept(_expanded(arguments, folder))))


def _makes_code(command: Command) -> bool:
    precompiles = any(re.fullmatch(r"(-x)?[\w+-]*c(\+\+)?-header", a) for a in command.arguments)
    return command.source.suffix in SOURCES and not precompiles


def _expanded(words: Iterable[str], folder: Path) -> Iterator[str]:
    for word in words:
        if word.startswith("@") and (folder / word[1:]).is_file():
            text = (folder / word[1:]).read_text("utf-8-sig", "surrogateescape")
            yield from _expanded(shlex.split(text), folder)
        else:
            yield word


def _kept(words: Iterable[str]) -> Iterator[str]:
    """CMake's precompiled header goes too: it may not be built yet, and its source is included.

    >>> list(_kept("-O2 -MD -MF a.d -o a.o -fprofile-use=p -mllvm -opt -c a.c".split()))
    ['-O2', '-mllvm', '-opt', 'a.c']
    """
    rest = deque(words)
    while rest:
        option = [rest.popleft()]
        if rest and (option[0] == "-mllvm" or option[0].startswith("-X")):
            option.append(rest.popleft())
        if _DROPPED_PAIRS.fullmatch(" ".join(option)):
            for _ in option[: len(rest)]:
                rest.popleft()
        elif not _DROPPED.fullmatch(" ".join(option)):
            # The line tables must name the real files, so that their text can be read.
            yield from (
                word.replace("-ffile-prefix-map=", "-fmacro-prefix-map=") for word in option
            )
