"""The point of clang's pipeline at which each kind of profile counts, and dumping the IR there."""

import re
from collections.abc import Sequence
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from hotorder.llvm import clang
from hotorder.llvm.compile_commands import Command

_DEBUG_LEVEL = re.compile(r"-g(gdb)?[0-3]?|-g(lldb|mlt|full|dwarf.*|line-.*)|-debug-info-kind=.*")


class View(StrEnum):
    """The IR of a build at one point."""

    IR = auto()
    """After `pgo-instr-gen`, which follows the inlining of the smallest functions."""
    CS = auto()
    """After its second run, which follows all inlining and so depends on the first profile."""
    FRONTEND = auto()
    """As clang emits it with `-fprofile-instr-generate`."""
    SOURCE = auto()
    """As clang emits it without counters. GCC's profiles are read on this, and lcov's written."""
    SAMPLE = auto()
    """The same, for sample profiles."""
    MODULE = auto()
    """Bitcode from `hotorder build`, on which our own profiles count."""

    @property
    def has_probes(self) -> bool:
        """A probe is the intrinsic that stands for a counter until code is generated."""
        return self in (View.IR, View.CS, View.FRONTEND)

    @property
    def is_unoptimized(self) -> bool:
        return self in (View.FRONTEND, View.SOURCE, View.SAMPLE)


_FLAGS = {
    View.IR: "-fprofile-generate",
    View.CS: "-fcs-profile-generate",
    View.FRONTEND: "-fprofile-instr-generate",
}


class Viewpoint(NamedTuple):
    """A view with all that decides it beside a file's own command."""

    view: View
    options: Sequence[str] = ()
    """LLVM's options that put counters elsewhere, or add value profiles."""
    profile: Path | None = None
    """The first stage, on which the second depends."""

    @property
    def flags(self) -> list[str]:
        options = (word for option in self.options for word in ("-mllvm", option))
        using = [f"-fprofile-use={self.profile}"] if self.profile else []
        return [*_FLAGS.get(self.view, "").split(), *options, *using]


def has_debug_info(command: Command) -> bool:
    levels = [flag for flag in command.flags if _DEBUG_LEVEL.fullmatch(flag)]
    return bool(levels) and not levels[-1].endswith("0")


def location_flags(command: Command) -> list[str]:
    """Those that give each instruction a line, a column and a discriminator."""
    tables = [] if has_debug_info(command) else ["-gline-tables-only"]
    return [*tables, "-gcolumn-info", "-fdebug-info-for-profiling"]


def dump(command: Command, point: Viewpoint, folder: Path, *options: str) -> tuple[Path, str]:
    """Compile a file as far as the view, into `folder`. Returns its IR and clang's log."""
    folder.mkdir(exist_ok=True)
    if point.view.is_unoptimized:
        output = folder / "module.bc"
        stop = ["-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"]
        emit = ["-w", "-fno-discard-value-names", "-c", "-emit-llvm", "-o", str(output)]
        return output, clang.run(command, *point.flags, *options, *stop, *emit)
    # Later releases of LLVM know `pgo-instr-gen` by the second name.
    passes = "pgo-instr-gen,ctx-instr-gen", "instrprof"
    quiet = "-w", "-fdiscard-value-names"
    return clang.dump_after(command, point.flags, passes, folder, *quiet, *options)
