"""One module from what a user names: source files, or the compilation database of a build."""

from collections.abc import Sequence
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import protect
from hotorder.llvm import build
from hotorder.llvm.compile_commands import SOURCES, Command, database_in, is_database, read_commands


def build_module(
    inputs: Sequence[Path], level: str, output: Path, cflags: Sequence[str], jobs: int
) -> None:
    """Compile `inputs`, each with `cflags` after any flags of its own, and link them."""
    commands = [each.with_flags(*cflags) for path in inputs for each in _commands(path, cflags)]
    if not commands:
        raise HotorderError("there is nothing to build")
    protect(output, [*map(database_in, inputs), *(command.source for command in commands)])
    build.link(commands, level, [*build.NAMING, *build.CANONICAL], output, jobs)


def commands_of(database: Path) -> list[Command]:
    """Each names its source in full, so that line tables tell two files named `util.c` apart."""
    return [command._replace(spelling="") for command in read_commands(database_in(database))]


def _commands(path: Path, cflags: Sequence[str]) -> list[Command]:
    if is_database(path):
        return commands_of(path)
    path.stat()
    if path.suffix not in SOURCES and not any(flag.startswith("-x") for flag in cflags):
        raise HotorderError(f"{path} is neither a C or C++ source nor a compile_commands.json")
    return [Command(Path(), path)]
