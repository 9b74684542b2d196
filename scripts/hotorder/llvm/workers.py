"""Processes that read IR: to read several files at once, and to use another LLVM's library."""

import atexit
import gc
import signal
from collections.abc import Callable
from functools import cache
from typing import Any

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.tools import Installation

IDLE_SECONDS = 10
"""A worker ends after waiting so long, so none outlives a parent that was killed."""


def call[Result](
    llvm: Installation, jobs: int, function: Callable[..., Result], *arguments: object
) -> Result:
    """Call a function with `llvm` in use. Up to `jobs` threads may do so at once."""
    if jobs == 1 and llvm == tools.installation():
        return function(*arguments)
    import loky

    try:
        result: Result = _pool(llvm, jobs).submit(function, *arguments).result()
    except loky.BrokenProcessPool as error:
        _pool.cache_clear()
        raise HotorderError(f"a process that reads IR with LLVM {llvm.version} died") from error
    return result


@cache
def _pool(llvm: Installation, jobs: int) -> Any:
    """Unlike the standard library's pool, loky's does not run the caller's main script again."""
    import loky

    return loky.ProcessPoolExecutor(jobs, timeout=IDLE_SECONDS, initializer=_use, initargs=[llvm])


atexit.register(_pool.cache_clear)  # or loky complains once its own module is gone


def _use(llvm: Installation) -> None:
    tools.CHOSEN.set(llvm)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(200_000)  # IR is many small objects and no cycles
