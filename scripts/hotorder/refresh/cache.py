"""What was read of each file, kept so that a file is not compiled again while nothing changes.

An entry goes by the command, the compiler and the view. It holds as long as every file that clang
read has the same content, and no folder of the include path has gained or lost a header. That is
what decides the preprocessed input, and checking it needs no preprocessor.
"""

import hashlib
import os
import pickle
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import hotorder.llvm
from hotorder.core.files import replacing
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.compilers import identity
from hotorder.llvm.pgo import TranslationUnit
from hotorder.llvm.views import Viewpoint

KEPT_DAYS = 30
"""An entry that nothing used for so long is deleted."""
_ENVIRONMENT = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS")
_HEADER = re.compile(r".*\.(h|hh|hpp|hxx|h\+\+|H|inc|inl|ipp|tcc|def)")
_ENTRY = "[0-9a-f]" * 32 + ".unit*"


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hotorder")


class UnitCache:
    """For one refresh, during which each file's content is taken to stay the same."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._content, self._names = cache(_content_digest), cache(_names_in)
        for path in folder.glob(_ENTRY):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                    path.unlink()

    def entry(self, command: Command, point: Viewpoint) -> Path:
        """Its bitcode lies beside it, under names that begin with its own."""
        environment = [os.environ.get(name) for name in _ENVIRONMENT]
        parts = command, identity(command.driver), point.view, point.options, environment
        name = hashlib.sha256(repr((parts, _reader_digest())).encode()).hexdigest()[:32]
        return self._folder / f"{name}.unit"

    def load(self, entry: Path, point: Viewpoint) -> TranslationUnit | None:
        try:
            files, folders, stamp, unit = pickle.loads(entry.read_bytes())
            for path in {entry, *(function.module for function in unit.functions)}:
                os.utime(path)
        except OSError, pickle.UnpicklingError, EOFError:
            return None
        return unit if stamp == self._stamp(files, folders, point) else None

    def store(
        self,
        entry: Path,
        point: Viewpoint,
        unit: TranslationUnit,
        files: Collection[str],
        search_path: Collection[str],
        started: float,
    ) -> None:
        """Keep the result of a compilation that began at `started` and read `files`.

        Not if one was edited meanwhile, nor if one has an `#embed`, whose file clang does not list.
        """
        if any(self._content(file) is None or os.stat(file).st_mtime > started for file in files):
            return
        parents = {os.path.dirname(file) for file in files}
        # `#include <sys/a.h>` would also find a new `sys/a.h` in an earlier folder of the path.
        inner = {p.removeprefix(f"{f}/") for p in parents for f in search_path if p.startswith(f)}
        deeper = (os.path.join(folder, part) for folder in search_path for part in inner)
        folders = sorted({*parents, *search_path, *deeper})
        stored = sorted(files), folders, self._stamp(sorted(files), folders, point), unit
        with replacing(entry) as draft:
            draft.write_bytes(pickle.dumps(stored))

    def _stamp(self, files: list[str], folders: list[str], point: Viewpoint) -> str:
        read = {os.path.basename(file) for file in files}

        def parts() -> Iterator[object]:
            yield point.profile and _content_digest(str(point.profile))
            yield from map(self._content, files)
            for headers, others in map(self._names, folders):
                yield headers, sorted(others & read)

        return hashlib.sha256(repr([*parts()]).encode()).hexdigest()


def _content_digest(file: str) -> str | None:
    with suppress(OSError):
        content = Path(file).read_bytes()
        if not (b"embed" in content and re.search(rb"#\s*embed\b", content)):
            return hashlib.sha256(content).hexdigest()
    return None


def _names_in(folder: str) -> tuple[list[str], set[str]]:
    """The headers in a folder, and its other names."""
    with suppress(OSError):
        names = set(os.listdir(folder))
        headers = sorted(filter(_HEADER.fullmatch, names))
        return headers, names.difference(headers)
    return [], set()


@cache
def _reader_digest() -> str:
    """Of the code that makes an entry."""
    sources = [*sorted(Path(hotorder.llvm.__file__).parent.glob("*.py")), Path(__file__)]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
