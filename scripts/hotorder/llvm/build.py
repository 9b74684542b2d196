"""From sources to bitcode by the thesis's recipe. docs/protocol.md gives it step by step."""

import re
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hotorder.core.files import replacing
from hotorder.llvm import tools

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


class Unit(NamedTuple):
    """A file to compile, with its flags."""

    source: Path
    flags: Sequence[str] = ()


def link(
    units: Sequence[Unit],
    flags: Sequence[str],
    passes: Sequence[str],
    output: Path,
    cwd: Path | None = None,
) -> None:
    """Compile each unit with `flags`, link the results and run `passes` on the whole."""
    with tempfile.TemporaryDirectory() as folder:
        parts = [Path(folder, f"{number}.bc") for number in range(len(units))]
        for unit, part in zip(units, parts, strict=True):
            tools.run("clang", *arguments(unit, flags), "-c", "-emit-llvm", "-o", part, cwd=cwd)
        join(parts, passes, output)


def join(parts: Sequence[Path], passes: Sequence[str], output: Path) -> None:
    """Link modules and run `passes` on the whole."""
    with tempfile.TemporaryDirectory() as folder:
        linked = Path(folder, "linked.bc")
        tools.run("llvm-link", *parts, "-o", linked)
        optimize(linked, passes, output)


def arguments(unit: Unit, flags: Sequence[str]) -> list[str]:
    """What clang is given for `unit`, but for the action and the output."""
    own, words = [], iter(unit.flags)
    for word in words:
        option = [word, *islice(words, word.startswith("-X"))]
        own += [] if _OURS_TO_SET.match(option[-1]) else option
    source = f"./{unit.source}" if str(unit.source)[0] in "-@" else str(unit.source)
    headers = ["-idirafter", str(tools.library_folder().parent / "include")]
    return [*OLD_C, *own, *flags, *LINE_TABLES, "-w", *headers, source]


def optimize(module: Path, passes: Sequence[str], output: Path) -> None:
    """Run a pipeline of `opt` passes."""
    with replacing(output) as draft:
        tools.run("opt", f"-passes=module({','.join(passes)})", module.absolute(), "-o", draft)
