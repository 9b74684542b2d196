"""The functions of the old and the new build, as `-fprofile-generate` sees them.

This is the first step of `refresh`. A profile holds counters, but not the blocks that they count.
To learn those, each file of a build is compiled with its own command until LLVM's `pgo-instr-gen`
has placed the counters, and the IR at that point is dumped and read (see `llvm.pgo`).
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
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


class Build(NamedTuple):
    """The functions of all files. Copies of an inline function with one hash appear once."""

    functions: Sequence[Instrumented]
    failures: dict[Path, str]
    """The error message for each file that did not compile."""

    @property
    def vtables(self) -> list[str]:
        """The names that the vtables of all files have in profiles."""
        units = {function.module: function.vtables for function in self.functions}
        return sorted({name for names in units.values() for name in names})


@contextmanager
def compiled(
    builds: Sequence[Sequence[Command]], flags: Sequence[str], jobs: int, progress: Progress
) -> Iterator[list[Build]]:
    """Compile each of the `builds` with the instrumentation `flags`, by `jobs` compilers at once.

    A file that fails costs only its own functions, unless its build is then left with none. The
    functions' bitcode, which the static predictor reads, is deleted when the `with` block ends.
    """
    done, total, results = 0, sum(map(len, builds)), []
    with tempfile.TemporaryDirectory(prefix="hotorder-") as folder, ExitStack() as stack:
        pool = ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)  # on an error, start no more compilers
        progress(done, total)
        for commands in builds:
            found: dict[FunctionKey, Instrumented] = {}
            failures = {}
            modules = Modules(commands, flags, Path(tempfile.mkdtemp(dir=folder)))
            pending = [pool.submit(_dump, command, modules, flags, folder) for command in commands]
            for command, future in zip(commands, pending, strict=True):
                if isinstance(error := future.exception(), HotorderError):
                    failures[command.source] = str(error)
                else:
                    found.update((f.key, f) for f in read_instrumented(*future.result(), found))
                progress(done := done + 1, total)
            if failures and not found:
                raise HotorderError(next(iter(failures.values())))
            results.append(Build(list(found.values()), failures))
        yield results


def _dump(
    command: Command, modules: Modules, flags: Sequence[str], folder: str
) -> tuple[list[Path], Command]:
    """The IR dumps of one file, and its command with the C++20 modules that it imports supplied."""
    command = modules.resolved(command)
    return dump_instrumented(command, flags, Path(tempfile.mkdtemp(dir=folder))), command
