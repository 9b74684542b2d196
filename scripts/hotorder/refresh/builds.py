"""The functions of a whole build, as one kind of profile sees them.

A profile holds counters, but not the blocks that they count. To learn those, each file is compiled
with its own command as far as that kind's view (see `llvm.views`), unless the cache has it.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm import workers
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.compile_unit import compile_unit
from hotorder.llvm.compilers import Toolchain
from hotorder.llvm.cxx_modules import Modules
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.pgo import TranslationUnit
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View, Viewpoint
from hotorder.refresh.cache import UnitCache

_UNSEEN_INPUTS = ("-fmodule", "-fprebuilt-module", "-include-pch")
"""With these flags clang reads files that it does not list, so the cache cannot check them."""

type Progress = Callable[[int, int], object]
"""Is told how many files are compiled, and of how many."""


class Build(NamedTuple):
    """The functions of all files. Copies of an inline function with one hash appear once."""

    view: View
    functions: Sequence[Instrumented] = ()
    pipeline: str = ""
    """See `Toolchain.pipeline`."""
    vtables: Sequence[str] = ()
    """Their names in profiles."""
    failures: Mapping[Path, str] = {}
    """The error message for each file that did not compile."""


class Compiler:
    """Compiles builds, by `jobs` compilers at once. `scratch` is a folder that lasts as long."""

    def __init__(self, jobs: int, cache: Path, scratch: Path, progress: Progress) -> None:
        self.jobs, self.scratch, self._cache, self._progress = (
            jobs,
            scratch,
            UnitCache(cache),
            progress,
        )
        self.expected = self._done = 0
        """How many files will be compiled in all, as far as the caller knows."""

    def build(self, toolchain: Toolchain, point: Viewpoint) -> Build:
        """A file that fails costs only its own functions, unless the build is left with none."""
        commands = toolchain.commands
        self.expected = max(self.expected, self._done + len(commands))
        self._progress(self._done, self.expected)
        modules = Modules(commands, point.flags, Path(tempfile.mkdtemp(dir=self.scratch)))
        call = partial(workers.call, toolchain.llvm, min(self.jobs, len(commands)))
        found: dict[FunctionKey, Instrumented] = {}
        vtables, failures = set[str](), {}
        with ExitStack() as stack:
            pool = ThreadPoolExecutor(self.jobs)
            stack.callback(pool.shutdown, cancel_futures=True)  # on an error, start no more
            largest_first = sorted(commands, key=_size, reverse=True)
            pending = {c: pool.submit(self._unit, c, modules, point, call) for c in largest_first}
            for command in commands:
                if isinstance(error := (future := pending.pop(command)).exception(), HotorderError):
                    failures[command.source] = str(error)
                else:
                    vtables.update(future.result().vtables)
                    for function in future.result().functions:
                        found.setdefault(function.key, function)
                self._done += 1
                self._progress(self._done, self.expected)
        if failures and not found:
            raise HotorderError(next(iter(failures.values())))
        return Build(point.view, [*found.values()], toolchain.pipeline, sorted(vtables), failures)

    def _unit(
        self,
        command: Command,
        modules: Modules,
        point: Viewpoint,
        call: Callable[..., TranslationUnit],
    ) -> TranslationUnit:
        command = modules.resolved(command)
        if any(flag.startswith(_UNSEEN_INPUTS) for flag in command.flags):
            folder = Path(tempfile.mkdtemp(dir=self.scratch))
            return compile_unit(command, point, folder, folder / "plain", call).unit
        entry = self._cache.entry(command, point)
        if unit := self._cache.load(entry, point):
            return unit
        entry.unlink(missing_ok=True)  # its bitcode is about to be replaced
        with tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
            started = time.time()
            unit, files, search_path = compile_unit(command, point, Path(scratch), entry, call)
        self._cache.store(entry, point, unit, files, search_path, started)
        return unit


@contextmanager
def compiling(
    jobs: int, cache: Path | None = None, progress: Progress = lambda done, total: None
) -> Iterator[Compiler]:
    """With no `cache`, or one that cannot be written, nothing is kept after the `with` block."""
    with tempfile.TemporaryDirectory(prefix="hotorder-") as scratch:
        with suppress(OSError):
            if cache:
                cache.mkdir(0o700, parents=True, exist_ok=True)
        usable = cache if cache and cache.is_dir() and os.access(cache, os.W_OK) else None
        yield Compiler(jobs, usable or Path(scratch), Path(scratch), progress)


def _size(command: Command) -> int:
    path = command.folder / command.source
    return path.stat().st_size if path.exists() else 0
