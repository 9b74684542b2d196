"""Running our clang on a `Command`, which may be from somebody's build."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import Command


def require_our_clang(commands: Iterable[Command]) -> None:
    """Refuse a build by another release of clang, which has other hashes for the same code."""
    ours = tools.version().partition(".")[0]
    for compiler in sorted({_located(command) for command in commands if command.compiler}):
        if (theirs := _release(compiler)) and theirs != ours:
            raise HotorderError(
                f"the new build is compiled by {compiler}, which is clang {theirs}, but hotorder "
                f"uses LLVM {tools.version()}; set LLVM_CONFIG to the llvm-config of LLVM {theirs}"
            )


def run(command: Command, *options: str) -> str:
    """Run clang to its end. Returns what it printed."""
    with _started(command, [*command.arguments, *options]) as clang:
        printed: str = clang.communicate()[0]
    if clang.returncode:
        raise _failure(command, tools.first_error(printed) or f"exit status {clang.returncode}")
    return printed


def compile_until(command: Command, flags: Sequence[str], last: str, *options: str) -> str:
    """Run clang until its optimizer has finished the pass of the class `last`. Returns its log.

    No `opt` pipeline stands in for this: the counters depend on every choice that clang makes
    before them, and the thresholds of its early inliner cannot be written in one.
    """
    line = [*flags, *command.arguments, *options, "-Xclang", "-fdebug-pass-manager"]
    with _started(command, [*line, "-c", "-emit-llvm"], output=True) as clang:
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
    raise _failure(command, tools.first_error("".join(log)) or f"clang never ran {last}")


@contextmanager
def _started(
    command: Command, arguments: Sequence[str], output: bool = False
) -> Iterator[subprocess.Popen[str]]:
    """Start clang so that its temporary files and module cache never land in the user's build."""
    for needed in (command.folder, command.folder / command.source):
        if not needed.exists():
            raise _failure(command, f"the command names {needed}, which does not exist")
    with tempfile.TemporaryDirectory() as folder:
        line = [str(tools.locate(command.driver)), *arguments, "-fintegrated-cc1"]
        line += ["-Qunused-arguments", "-fno-crash-diagnostics", f"-fmodules-cache-path={folder}"]
        with subprocess.Popen(
            [*line, *(["-o", f"{folder}/unused"] if output else [])],
            cwd=command.folder,
            env=os.environ | {"TMPDIR": folder},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as clang:
            yield clang


def _failure(command: Command, cause: str) -> HotorderError:
    return HotorderError(f"cannot compile {command.source}: {cause}")


def _located(command: Command) -> Path:
    if "/" in command.compiler:
        return command.folder / command.compiler
    return Path(shutil.which(command.compiler) or command.compiler)


def _release(compiler: Path) -> str:
    """A clang's major version, by `--version`, or from its path if it is not installed here.

    A database may name any program as its compiler, and only one that is called clang is run.
    """
    if "clang" not in compiler.name + compiler.resolve().name:
        return ""
    if shutil.which(compiler):
        answer = subprocess.run(
            [compiler, "--version"], stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
        )
        found = re.findall(r"clang version (\d+)", answer.stdout)
    else:
        found = re.findall(r"(?:clang|clang\+\+|llvm)-?(\d+)", str(compiler))
    return found[-1] if found else ""
