"""Finding one LLVM installation and running its programs, with no shell in between."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from hotorder.core.errors import HotorderError

OLDEST = 18
_VERSIONED = [f"llvm-config-{major}" for major in range(OLDEST + 20, OLDEST - 1, -1)]


@cache
def _installation() -> tuple[Path, str, Path]:
    """Programs, version and libraries of `$LLVM_CONFIG`, or the first fit one on PATH."""
    chosen = os.environ.get("LLVM_CONFIG")
    found = "no " + (chosen or "llvm-config on PATH")
    for config in filter(
        None, map(shutil.which, [chosen] if chosen else ["llvm-config", *_VERSIONED])
    ):
        answer = subprocess.run(
            [config, "--version", "--bindir", "--libdir"], capture_output=True, text=True
        )
        match = re.match(r"((\d+)\S*)\n(.*)\n(.*)", answer.stdout)
        if match and int(match[2]) >= OLDEST:
            return Path(match[3]), match[1], Path(match[4])
        found = f"LLVM {match[1] if match else 'of unknown version'} at {config}"
    raise HotorderError(
        f"found {found}; install LLVM {OLDEST} or later with clang, "
        "and put its llvm-config on PATH or in LLVM_CONFIG"
    )


def version() -> str:
    return _installation()[1]


def locate(tool: str) -> Path:
    """The path of one of the installation's programs."""
    path = _installation()[0] / tool
    if not path.exists():
        raise HotorderError(f"LLVM {version()} in {path.parent} has no {tool}; install it")
    return path


def require(*names: str) -> None:
    for name in names:
        locate(name)


def library_folder() -> Path:
    return _installation()[2]


def run(
    tool: str, *arguments: str | Path, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    """Run one of LLVM's programs. A failure is raised with the first error that it printed."""
    result = subprocess.run(
        [locate(tool), *arguments],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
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
