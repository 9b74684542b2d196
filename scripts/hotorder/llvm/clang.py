"""Running clang on a `Command`, which may be from somebody's build."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import Command

POLL_SECONDS = 0.004


def run(command: Command, *options: str) -> str:
    """Run clang to its end. Returns what it printed."""
    with _started(command, [*command.arguments, *options]) as clang:
        printed: str = clang.communicate()[0]
    if clang.returncode:
        raise _failure(command, tools.first_error(printed) or f"exit status {clang.returncode}")
    return printed


def dump_after(
    command: Command, flags: Sequence[str], passes: tuple[str, str], folder: Path, *options: str
) -> tuple[Path, str]:
    """Run clang until its optimizer has finished a pass. Returns the IR there, and clang's log.

    `passes` are the name of that pass and of one soon after it. The IR before the second is dumped
    too, only since a second file in the empty `folder` shows that the first is whole.

    No `opt` pipeline stands in for this: the counters depend on every choice that clang makes
    before them, and the thresholds of its early inliner cannot be written in one.
    """
    dumps = [f"-print-after={passes[0]}", f"-print-before={passes[1]}"]
    dumps = [word for o in (*dumps, f"-ir-dump-directory={folder}") for word in ("-mllvm", o)]
    line = [*flags, *command.arguments, *options, *dumps, "-c", "-emit-llvm"]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with _started(command, line, log) as clang:
            while clang.poll() is None and len(os.listdir(folder)) < 2:
                time.sleep(POLL_SECONDS)
            clang.kill()
        log.seek(0)
        printed = log.read()
    if len(os.listdir(folder)) < 2 or not (found := [*folder.glob("*-after.ll")]):
        cause = tools.first_error(printed) if clang.returncode else f"it never ran {passes[0]}"
        raise _failure(command, cause or f"exit status {clang.returncode}")
    return found[0], printed


@contextmanager
def _started(
    command: Command, arguments: Sequence[str], log: IO[str] | None = None
) -> Iterator[subprocess.Popen[str]]:
    """Start clang so that its temporary files and module cache never land in the user's build.

    With a `log`, which gets what it prints, neither does its output.
    """
    for needed in (command.folder, command.folder / command.source):
        if not needed.exists():
            raise _failure(command, f"the command names {needed}, which does not exist")
    with tempfile.TemporaryDirectory() as folder:
        line = [str(tools.locate(command.driver)), *arguments, "-fintegrated-cc1"]
        line += ["-Qunused-arguments", "-fno-crash-diagnostics", f"-fmodules-cache-path={folder}"]
        with subprocess.Popen(
            [*line, *(["-o", f"{folder}/unused"] if log else [])],
            cwd=command.folder,
            env=os.environ | {"TMPDIR": folder, "CCACHE_DISABLE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=log or subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as clang:
            yield clang


def _failure(command: Command, cause: str) -> HotorderError:
    return HotorderError(f"cannot compile {command.source}: {cause}")
