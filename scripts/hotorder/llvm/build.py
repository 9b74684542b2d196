"""From sources to bitcode by the thesis's recipe. docs/protocol.md gives it step by step."""

import re
import shlex
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import replacing
from hotorder.llvm import clang, tools
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.cxx_modules import Modules
from hotorder.llvm.symbols import strong_symbols

OWN_STRINGS = ("-isystem", str(Path(__file__).with_name("include")))
"""Puts the code of std::string into the module; the header there says why."""
# Passed through -Xclang with -flto, a level is the LTO pre-link pipeline, which never vectorizes.
LEVELS = {
    "O0": ("-flto", "-Xclang", "-disable-O0-optnone", *OWN_STRINGS),
    "O1": ("-flto", "-Xclang", "-O1"),
    "O2": ("-flto", "-Xclang", "-O2"),
    "O3": ("-flto", "-Xclang", "-O3"),
    "O3-full": ("-O3",),
}
LINE_TABLES = ("-gline-tables-only", "-fdebug-info-for-profiling", "-fdebug-compilation-dir=.")
OLD_C = (
    "-fcommon",
    "-Wno-implicit-function-declaration",
    "-Wno-implicit-int",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-return-type",
)
_OURS_TO_SET = re.compile(r"-O|-flto|-fwhole-program-vtables|-gno-column-info")
"""The flags of a program's own build that would change the level or the line tables."""
NAMING = ("mem2reg", "instnamer")
CANONICAL = ("loop-simplify", "break-crit-edges")


def link(
    commands: Sequence[Command], level: str, passes: Sequence[str], output: Path, jobs: int = 1
) -> None:
    """Compile each command at `level`, link the results and run `passes` on the whole.

    A level is a key of `LEVELS`, a line of clang's flags, or a pipeline for `opt`.
    """
    commands = [at_level(command, level) for command in commands]
    with tempfile.TemporaryDirectory(prefix="hotorder-") as folder:
        modules = Modules(commands, [], Path(folder))

        def compile_to(part: Path, command: Command) -> tuple[Path, Path]:
            clang.run(modules.resolved(command), "-c", "-emit-llvm", "-o", str(part))
            if is_pipeline(level):
                optimize(part, [level], part)
            return command.source, part

        parts = (Path(folder, f"{number}.bc") for number in range(len(commands)))
        with ThreadPoolExecutor(jobs) as pool:
            chosen = _one_program(list(pool.map(compile_to, parts, commands)))
        tools.run("llvm-link", *chosen, "-o", linked := Path(folder, "linked.bc"))
        optimize(linked, passes, output)


def at_level(command: Command, level: str) -> Command:
    """The command with the flags of `level` and of our line tables in the place of its own."""
    own, words = [], iter(command.flags)
    for word in words:
        option = [word, *islice(words, word.startswith("-X"))]
        own += [] if _OURS_TO_SET.match(option[-1]) else option
    headers = ["-idirafter", str(tools.library_folder().parent / "include")]
    return command._replace(flags=(*OLD_C, *own, *_flags(level), *LINE_TABLES, "-w", *headers))


def is_pipeline(level: str) -> bool:
    return level not in LEVELS and not level.startswith("-")


def _flags(level: str) -> Sequence[str]:
    """A level of the user's own starts from -O2, as at -O0 every function is marked `noinline`."""
    if is_pipeline(level):
        return "-O2", "-Xclang", "-disable-llvm-passes"
    return LEVELS.get(level) or ("-O2", *shlex.split(level))


def optimize(module: Path, passes: Sequence[str], output: Path) -> None:
    """Run a pipeline of `opt` passes."""
    with replacing(output) as draft:
        tools.run("opt", f"-passes=module({','.join(passes)})", module.absolute(), "-o", draft)


def _one_program(compiled: Iterable[tuple[Path, Path]]) -> list[Path]:
    """The bitcode to link, given each part's source. Two that define one symbol are refused.

    A build often compiles a file twice, for a static and a shared library. If both parts define
    the same symbols, the first is taken.
    """
    chosen: dict[tuple[Path, frozenset[str]], Path] = {}
    owners: dict[str, Path] = {}
    for source, part in compiled:
        symbols = strong_symbols(part)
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
