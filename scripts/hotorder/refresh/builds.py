"""The functions of a build, from compiling each of its files as far as the counters."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.cxx_modules import Modules
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.pgo import dump_instrumented, read_instrumented
from hotorder.llvm.symbols import FunctionKey

type Progress = Callable[[int, int], object]
"""Is told how many files are compiled, and of how many."""
type Dumped = tuple[list[Path], Command]
"""The dumps of one file, and the command that made them."""


class Build(NamedTuple):
    functions: Sequence[Instrumented]
    failures: dict[Path, str]
    """Why each file that did not compile did not."""

    @property
    def vtables(self) -> list[str]:
        units = {function.module: function.vtables for function in self.functions}
        return sorted({name for names in units.values() for name in names})


@contextmanager
def compiled(
    builds: Sequence[Sequence[Command]], flags: Sequence[str], jobs: int, progress: Progress
) -> Iterator[list[Build]]:
    """The bitcode of the functions is there until the block ends."""
    done, total, results = 0, sum(map(len, builds)), []
    with tempfile.TemporaryDirectory(prefix="hotorder-") as folder:
        progress(done, total)
        for commands in builds:
            found: dict[FunctionKey, Instrumented] = {}
            failures = {}
            with _dumping(commands, flags, jobs, Path(tempfile.mkdtemp(dir=folder))) as units:
                for command, unit in zip(commands, units, strict=True):
                    if isinstance(unit, HotorderError):
                        failures[command.source] = str(unit)
                    else:
                        found.update((f.key, f) for f in read_instrumented(*unit, found))
                    progress(done := done + 1, total)
            if failures and not found:
                raise HotorderError(next(iter(failures.values())))
            results.append(Build(list(found.values()), failures))
        yield results


@contextmanager
def _dumping(
    commands: Sequence[Command], flags: Sequence[str], jobs: int, folder: Path
) -> Iterator[Iterator[Dumped | HotorderError]]:
    modules = Modules(commands, flags, folder)

    def dump(command: Command) -> Dumped | HotorderError:
        try:
            command = modules.resolved(command)
            return dump_instrumented(command, flags, Path(tempfile.mkdtemp(dir=folder))), command
        except HotorderError as error:
            return error

    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool.map(dump, commands)
    finally:
        pool.shutdown(cancel_futures=True)
