"""Which files a translation unit reads, from clang's depfiles."""

import contextlib
import os
import re
import tempfile
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.llvm import clang
from hotorder.llvm.build import at_level
from hotorder.llvm.compile_commands import Command


def files_read(command: Command) -> set[Path]:
    """At any level, and even if the file does not compile.

    A header that is missing is given at each place where clang would find it.
    """
    names, cwd = {str(command.source)}, command.folder
    for level in ("O0", "O3"):  # the preprocessor sees only whether `__OPTIMIZE__` is defined
        with tempfile.TemporaryDirectory() as folder:
            (depfile := Path(folder, "unit.d")).touch()
            with contextlib.suppress(HotorderError):
                clang.run(at_level(command, level), "-M", "-MG", "-MF", str(depfile))
            names |= prerequisites(os.fsdecode(depfile.read_bytes()) if depfile.exists() else "")
    found = {cwd / name for name in names if (cwd / name).exists()}
    missing = {name for name in names if cwd / name not in found}
    folders = {file.parent for file in found} | _search_path(command) if missing else set()
    return found | {folder / name for folder in folders for name in missing}


def prerequisites(depfile: str) -> set[str]:
    r"""Those of the first rule.

    >>> sorted(prerequisites("a.o: a.c \\\n  my\\ inc/\\#1$$.h\n\nb.h:\n"))
    ['a.c', 'my inc/#1$.h']
    """
    rule = depfile.replace("\\\n", " ").partition("\n")[0].partition(": ")[2]
    words = re.findall(r"(?:\\ |[^ ])+", rule)
    return {re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words}


def _search_path(command: Command) -> set[Path]:
    cwd = command.folder
    with tempfile.NamedTemporaryFile(suffix=command.source.suffix) as empty:
        command = at_level(command._replace(source=Path(empty.name), spelling=""), "O3")
        try:
            log = clang.run(command, "-v", "-M", "-MG", "-MF", os.devnull)
        except HotorderError:
            return {cwd}
    return search_path(log, cwd)


def search_path(log: str, cwd: Path) -> set[Path]:
    """As `clang -v` prints it, with the folders that do not exist yet."""
    listed = re.findall(
        r"(?m)^ (.+)$", log.partition("search starts here")[2].partition("End of")[0]
    )
    absent = re.findall(r'(?m)^ignoring nonexistent directory "(.+)"$', log)
    return {cwd, *(cwd / folder for folder in listed + absent)}
