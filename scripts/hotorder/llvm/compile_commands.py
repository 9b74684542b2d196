"""A build's compile_commands.json, reduced to commands that write nothing into the build."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm.options import Option, forwarded, harmless, parsed

MODULE_SOURCES = {".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".mpp"}
SOURCES = {*".c .i .cc .cp .cpp .cxx .c++ .C .CC .CPP .CXX .ii .m .mm".split(), *MODULE_SOURCES}
_INPUTS = {*SOURCES, ".s", ".S", ".o", ".a", ".so"}
_LAUNCHER = re.compile(r"(.*/)?(ccache|sccache|distcc|icecc|env)|\w+=.*")
_NO_CODE = {"-E", "-M", "-MM", "-fsyntax-only", "--analyze", "-emit-pch", "-cc1as"}
_NO_DEFAULTS = ("-nostdinc", "-fno-exceptions", "-fno-math-errno", "-fno-pic")
"""A `-cc1` command is run through the driver, whose defaults these flags turn off. The command
itself could not, as `-cc1` has no flag to undo them."""


class Command(NamedTuple):
    """How one file is compiled, less the outputs and any profile that the build uses or makes."""

    folder: Path
    source: Path
    """Absolute, or relative to `folder`."""
    flags: tuple[str, ...] = ()
    spelling: str = ""
    """The source as the command line has it, if otherwise. It ends up in the names of statics."""
    driver: str = "clang"
    compiler: str = ""
    """The program that the build runs, where we run `driver`."""
    uses_profile: bool = False
    pcm: str = ""
    """Where a module unit's interface goes, as the build spells it. `%` is the module's name."""

    @property
    def arguments(self) -> list[str]:
        name = self.spelling or str(self.source)
        return [*self.flags, f"./{name}" if name[0] in "-@" else name]

    def with_flags(self, *flags: str) -> Command:
        """The same with more flags after its own."""
        return self._replace(flags=(*self.flags, *flags))


def database_in(build: Path) -> Path:
    """Users name a build by its compilation database, or by the folder that holds that."""
    return build / "compile_commands.json" if build.is_dir() else build


def is_database(path: Path) -> bool:
    return database_in(path).suffix == ".json"


def read_commands(path: Path) -> list[Command]:
    """The C and C++ files of a compilation database. Generated ones may not exist yet."""
    try:
        listed = json.loads(path.read_bytes())
        if not isinstance(listed, list):
            raise ValueError("it is not a list")
        entries = [_Entry(fields, path.absolute().parent) for fields in listed]
    except KeyError as error:
        raise HotorderError(f"{path} is damaged: an entry lacks {error}") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise HotorderError(f"{path} is not a compilation database: {error}") from None
    headers = {output: entry.source for entry in entries for output in entry.outputs}
    entries = [entry for entry in entries if entry.makes_code]
    # Bear lists both the driver and the `-cc1` process that it starts.
    driven = {entry.source for entry in entries if not entry.is_cc1}
    commands = [e.command(headers) for e in entries if not (e.is_cc1 and e.source in driven)]
    if not commands:
        raise HotorderError(f"{path} lists no C or C++ file")
    return list(dict.fromkeys(commands))


class _Entry:
    def __init__(self, fields: dict[str, Any], base: Path) -> None:
        self._folder = base / fields["directory"]
        words = fields["arguments"] if "arguments" in fields else shlex.split(fields["command"])
        self._compiler, *arguments = dropwhile(_LAUNCHER.fullmatch, words)
        self._options = parsed(arguments, self._folder)
        self._flags = {option[0] for option in self._options}
        self.source = self._path(fields["file"])
        self.outputs = [self._path(option[-1]) for option in self._options if option[0] == "-o"]
        self.is_cc1 = "-cc1" in self._flags
        self._spelling, self._language = self._find_source(fields["file"])

    @property
    def makes_code(self) -> bool:
        code = r"(objective-)?c(\+\+)?(-module)?(-cpp-output)?|cpp-output"
        known = re.fullmatch(code, self._language) or (
            not self._language and self.source.suffix in SOURCES
        )
        return bool(known) and self._flags.isdisjoint(_NO_CODE)

    def command(self, headers: Mapping[Path, Path]) -> Command:
        """`headers` has the source of each precompiled header."""
        options = list(harmless(self._without_inputs(headers)))
        if self.is_cc1:
            options = [_NO_DEFAULTS, *forwarded(options)]
        options += [("-x", self._language)] if self._language else []
        return Command(
            self._folder,
            self.source,
            tuple(word for option in options for word in option),
            self._spelling,
            "clang++" if "++" in Path(self._compiler).name + self._language else "clang",
            self._compiler,
            any(re.match(r"-fprofile-(instr(ument)?-)?use", flag) for flag in self._flags),
            self._pcm(),
        )

    def _pcm(self) -> str:
        """`Command.pcm`. clang may name the static functions of a module after that file."""
        given = dict(re.split("[= ]", " ".join(o) + " ", maxsplit=1) for o in self._options)
        output = given.get("-o", Path(self._spelling).name).strip()
        if "-fmodule-output" in given or "--precompile" in given:
            return given.get("-fmodule-output", "").strip() or f"{os.path.splitext(output)[0]}.pcm"
        # CMake's choice, which it writes into a `.modmap` only during the build.
        target = re.match(r"(.*/)?CMakeFiles/[^/]+\.dir/", output)
        configurations = re.findall(r'-DCMAKE_INTDIR="(\w+)"', " ".join(self._flags))
        return os.path.join(target[0], *configurations, "%.pcm") if target else ""

    def _without_inputs(self, headers: Mapping[Path, Path]) -> Iterator[Option]:
        """A command may name several sources; each has an entry of its own."""
        for option in self._options:
            flag = option[0]
            is_input = flag == self._spelling or (flag[:1] != "-" and Path(flag).suffix in _INPUTS)
            if flag == "-include-pch" and (header := headers.get(self._path(option[-1]))):
                yield "-include", str(header)
            elif not (is_input or flag == "-cc1" or flag.startswith("-x")):
                yield option

    def _find_source(self, file: str) -> tuple[str, str]:
        """How the command spells its source, and the language that a `-x` before that gives."""
        language = ""
        for flag, *value in self._options:
            if flag.startswith("-x"):
                language = "".join([flag[2:], *value]).replace("none", "")
            elif flag[:1] != "-" and (self._folder / flag).resolve() == self.source.resolve():
                return flag, language
        return file, language

    def _path(self, name: str) -> Path:
        return Path(os.path.normpath(self._folder / name))
