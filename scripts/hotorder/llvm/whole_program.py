"""One module from what a user names: source files, or the compilation database of a build."""

import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import protect
from hotorder.llvm import build, capi, clang
from hotorder.llvm.compile_commands import SOURCES, Command, read_commands
from hotorder.llvm.cxx_modules import Modules


def build_module(
    inputs: Sequence[Path], level: str, output: Path, cflags: Sequence[str], jobs: int
) -> None:
    """Compile `inputs`, each with `cflags` after any flags of its own, and link them."""
    commands = [_at_level(c, level, cflags) for path in inputs for c in _commands(path, cflags)]
    if not commands:
        raise HotorderError("there is nothing to build")
    protect(output, [*map(_database, inputs), *(command.source for command in commands)])
    with tempfile.TemporaryDirectory(prefix="hotorder-") as folder:
        modules = Modules(commands, [], Path(folder))

        def compile_to(part: Path, command: Command) -> tuple[Path, Path]:
            clang.run(modules.resolved(command), "-c", "-emit-llvm", "-o", str(part))
            return command.source, part

        parts = (Path(folder, f"{number}.bc") for number in range(len(commands)))
        with ThreadPoolExecutor(jobs) as pool:
            chosen = _one_program(list(pool.map(compile_to, parts, commands)))
        build.join(chosen, [*build.NAMING, *build.CANONICAL], output)


def _database(path: Path) -> Path:
    return path / "compile_commands.json" if path.is_dir() else path


def _commands(path: Path, cflags: Sequence[str]) -> list[Command]:
    if _database(path).suffix == ".json":
        # Two folders may each compile a `util.c`, and the line tables must tell them apart.
        listed = read_commands(_database(path))
        return [
            each._replace(arguments=(*each.arguments[:-1], str(each.source))) for each in listed
        ]
    path.stat()
    if path.suffix not in SOURCES and not any(flag.startswith("-x") for flag in cflags):
        raise HotorderError(f"{path} is neither a C or C++ source nor a compile_commands.json")
    return [Command(Path(), path, "clang", (str(path),))]


def _at_level(command: Command, level: str, cflags: Sequence[str]) -> Command:
    *flags, source = command.arguments
    unit = build.Unit(Path(source), [*flags, *cflags])
    return command._replace(arguments=tuple(build.arguments(unit, build.LEVELS[level])))


def _one_program(compiled: Iterable[tuple[Path, Path]]) -> list[Path]:
    """The bitcode to link, given each part's source. Two that define one symbol are refused.

    A build often compiles a file twice, for a static and a shared library. If both parts define
    the same symbols, the first is taken.
    """
    chosen: dict[tuple[Path, frozenset[str]], Path] = {}
    owners: dict[str, Path] = {}
    for source, part in compiled:
        symbols = _strong_symbols(part)
        if chosen.setdefault((source, symbols), part) != part:
            continue
        if shared := owners.keys() & symbols:
            symbol = "main" if "main" in shared else min(shared)
            raise HotorderError(
                f"{owners[symbol]} and {source} both define {symbol}, so they are not one program; "
                "give only the sources, or the database entries, of the program that you want"
            )
        owners |= dict.fromkeys(symbols, source)
    return list(chosen.values())


def _strong_symbols(part: Path) -> frozenset[str]:
    c = capi.library()
    with capi.parsed(part) as module:
        variables = capi.chain(c.LLVMGetFirstGlobal(module), c.LLVMGetNextGlobal)
        return frozenset(
            capi.name_of(value)
            for value in (*capi.definitions(module), *variables)
            if not c.LLVMIsDeclaration(value) and c.LLVMGetLinkage(value) == c.LLVMExternalLinkage
        )
