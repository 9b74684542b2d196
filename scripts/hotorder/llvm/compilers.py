"""Which clang compiles a build, and which LLVM reads its IR and its profiles.

Hashes differ between releases of clang, and even with the C++ library that one finds. So a clang
that the compilation database names is the one that is run. For any other compiler ours stands in.
"""

import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.tools import Installation

_INLINING = re.compile(r"(?<!\S)(?:-f(?:no-)?inline\S*|--?target[= ]\S+)")
_LEVELS = {"0": "O0", "s": "Os", "z": "Oz"}
"""The levels that do not inline as -O1 to -O3 do before counters are placed."""


class Toolchain(NamedTuple):
    commands: Sequence[Command]
    """The build's, each with the clang to run as its `driver`."""
    llvm: Installation

    @property
    def pipeline(self) -> str:
        """Equal for two builds that make the same IR of the same source text."""
        parts = set()
        for command in self.commands:
            level = [flag[2:] for flag in ["-O0", *command.flags] if flag.startswith("-O")][-1]
            parts |= {_LEVELS.get(level, "O2"), *_INLINING.findall(" ".join(command.flags))}
            parts |= set(re.findall(r"Target: (\w+)", identity(command.driver)))
        return " ".join([f"clang-{self.llvm.major}", *sorted(parts)])


def toolchain_of(commands: Sequence[Command]) -> Toolchain:
    located = {command: located_compiler(command) for command in commands}
    clangs = {path: _installation_of(path) for path in dict.fromkeys(located.values())}
    ours = tools.installation()
    releases = {(found or ours).major: found or ours for found in clangs.values()}
    if len(releases) > 1:
        named = " and ".join(f"clang {major}" for major in sorted(releases))
        raise HotorderError(f"one build is compiled by {named}; give a database for each")

    def driven(command: Command) -> Command:
        driver = located[command] if clangs[located[command]] else tools.locate(command.driver)
        return command._replace(driver=str(driver))

    return Toolchain([*map(driven, commands)], *releases.values())


def located_compiler(command: Command) -> Path:
    if "/" in command.compiler:
        return command.folder / command.compiler
    return Path(shutil.which(command.compiler) or command.compiler).absolute()


def identity(compiler: str | Path) -> str:
    """What a clang says of itself, and the size and date of its file."""
    status = Path(compiler).stat()
    return _version(str(compiler), status.st_size, status.st_mtime_ns)


@cache
def _version(compiler: str, *stamp: int) -> str:
    return f"{_ask(compiler, '--version')}{stamp}"


def _installation_of(compiler: Path) -> Installation | None:
    """That of a clang, or None if ours is to stand in for the compiler.

    A database may name any program as its compiler, and only one that is called clang is run.
    """
    ours, installed = tools.installation(), shutil.which(compiler)
    if "clang" not in compiler.name + compiler.resolve().name:
        return None
    if installed:
        found = re.findall(r"clang version (\d[\d.]*)", identity(compiler))
    else:
        found = re.findall(r"(?:clang|clang\+\+|llvm)-?(\d+)", str(compiler))
    major = int(found[-1].partition(".")[0]) if found else ours.major
    if major == ours.major:
        return ours if installed and found else None
    named = f"the build is compiled by {compiler}, which is clang {major}"
    if major < tools.OLDEST:
        raise HotorderError(f"{named}, but hotorder needs clang {tools.OLDEST} or later")
    if not installed:
        raise HotorderError(f"{named} and is not installed here")
    prefix = (Path(_ask(compiler, "-print-resource-dir").strip()) / "../../..").resolve()
    for folder in (prefix / "lib", prefix / "lib64", *Path("/usr/lib").glob("*-linux-gnu")):
        theirs = Installation(prefix / "bin", found[-1], folder)
        if theirs.shared_library and all((prefix / "bin" / t).exists() for t in _TOOLS):
            return theirs
    raise HotorderError(f"{named}; install libLLVM, {' and '.join(_TOOLS)} of LLVM {major} too")


_TOOLS = ("llvm-profdata", "llvm-extract", "opt")


def _ask(compiler: str | Path, question: str) -> str:
    return subprocess.run(
        [compiler, question], stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    ).stdout
