"""Finding one LLVM installation and running its programs, with no shell in between."""

import os
import re
import shutil
import subprocess
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError

OLDEST = 18
_VERSIONED = [f"llvm-config-{major}" for major in range(OLDEST + 20, OLDEST - 1, -1)]


class Installation(NamedTuple):
    programs: Path
    version: str
    libraries: Path

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def shared_library(self) -> Path | None:
        names = f"libLLVM-{self.major}.so", f"libLLVM.so.{self.major}*"
        return next((path for name in names for path in self.libraries.glob(name)), None)


CHOSEN = ContextVar[Installation]("installation")
"""`with CHOSEN.set(other):` runs the programs of another LLVM than the configured one."""


def installation() -> Installation:
    return CHOSEN.get(None) or _configured()


@cache
def _configured() -> Installation:
    return installation_of(os.environ.get("LLVM_CONFIG"))


def installation_of(chosen: str | None) -> Installation:
    """That of the `chosen` llvm-config, or else of the first fit one on PATH."""
    found = "no " + (chosen or "llvm-config on PATH")
    for config in filter(
        None, map(shutil.which, [chosen] if chosen else ["llvm-config", *_VERSIONED])
    ):
        answer = subprocess.run(
            [config, "--version", "--bindir", "--libdir"], capture_output=True, text=True
        )
        match = re.match(r"((\d+)\S*)\n(.*)\n(.*)", answer.stdout)
        if match and int(match[2]) >= OLDEST:
            return Installation(Path(match[3]), match[1], Path(match[4]))
        found = f"LLVM {match[1] if match else 'of unknown version'} at {config}"
    raise HotorderError(
        f"found {found}; install LLVM {OLDEST} or later with clang, "
        "and put its llvm-config on PATH or in LLVM_CONFIG"
    )


def version() -> str:
    return installation().version


def locate(tool: str) -> Path:
    """The path of one of the installation's programs."""
    path = installation().programs / tool
    if not path.exists():
        raise HotorderError(f"LLVM {version()} in {path.parent} has no {tool}; install it")
    return path


def require(*names: str) -> None:
    for name in names:
        locate(name)


def library_folder() -> Path:
    return installation().libraries


def run(
    tool: str, *arguments: str | Path, cwd: Path | None = None, stdin: str = ""
) -> subprocess.CompletedProcess[str]:
    """Run one of LLVM's programs. A failure is raised with the first error that it printed."""
    result = subprocess.run(
        [locate(tool), *arguments],
        cwd=cwd,
        input=stdin,
        capture_output=True,
        errors="replace",
    )
    if result.returncode:
        cause = first_error(result.stderr) or f"exit status {result.returncode}"
        raise HotorderError(f"{tool} failed: {cause}")
    return result


def first_error(log: str) -> str:
    """The line of a compiler's or linker's output that names the first cause."""
    lines = log.strip().splitlines()
    causes = re.compile(r"error:|ERROR|undefined reference|multiple definition|cannot find")
    return next(filter(causes.search, lines), lines[0] if lines else "").strip()
