"""One run of an instrumented executable."""

import array
import contextlib
import ctypes
import fcntl
import os
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

from hotorder.core.errors import HotorderError

_NO_ADDRESS_RANDOMIZATION = 0x40000
_QUERY = 0xFFFFFFFF


class Limits(NamedTuple):
    """What one run may use. `seconds` is CPU time; a run that sleeps gets ten times as long."""

    seconds: int
    megabytes: int


class Counted(NamedTuple):
    status: int
    counters: Sequence[int]


def execute(
    command: Sequence[str],
    size: int,
    environment: Mapping[str, str],
    limits: Limits | None = None,
    **streams_and_folder: Any,
) -> Counted:
    """Run `command`, wait for its children too, and read its `size` bytes of counters.

    A run that a signal or a limit ends, or that leaves no whole counter file, is an error.
    """
    with tempfile.NamedTemporaryFile(prefix="hotorder-") as file:
        file.truncate(size)
        deadline = time.monotonic() + 10 * limits.seconds if limits else float("inf")
        with _fixed_addresses():
            process = subprocess.Popen(
                command,
                env={**environment, "HOTORDER_COUNTERS": file.name},
                start_new_session=limits is not None,
                **streams_and_folder,
            )
        with process, _limited(process.pid, limits):
            _wait(process, file, deadline)
        content = file.read()
    if process.returncode == -signal.SIGXCPU:
        raise HotorderError("the run timed out")
    if process.returncode < 0:
        raise HotorderError(f"the run was killed: {signal.strsignal(-process.returncode)}")
    if len(content) != size:
        raise HotorderError("the run's counter file was cut off")
    counters = array.array("Q", content)
    if not counters[0]:
        raise HotorderError(f"the program did not start (exit status {process.returncode})")
    return Counted(process.returncode, counters)


def _wait(process: subprocess.Popen[bytes], counters: IO[bytes], deadline: float) -> None:
    """Until the process has ended and no child of it holds the lock on the counters."""
    pause = 0.0005
    while time.monotonic() < deadline:
        if process.poll() is not None:
            with contextlib.suppress(BlockingIOError):
                return fcntl.flock(counters, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(pause)
        pause = min(pause * 1.2, 0.05)
    raise HotorderError("the run timed out")


@contextlib.contextmanager
def _limited(process: int, limits: Limits | None) -> Iterator[None]:
    """Hold a process group to `limits`, and leave nothing of it behind."""
    if limits is None:
        yield
        return
    try:
        with contextlib.suppress(ProcessLookupError):
            for space in (resource.RLIMIT_DATA, resource.RLIMIT_FSIZE):
                resource.prlimit(process, space, (limits.megabytes << 20,) * 2)
            resource.prlimit(process, resource.RLIMIT_CPU, (limits.seconds, limits.seconds + 1))
            resource.prlimit(process, resource.RLIMIT_CORE, (0, 0))
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process, signal.SIGKILL)


@contextlib.contextmanager
def _fixed_addresses() -> Iterator[None]:
    """Start children as `setarch -R` does, so programs that hash pointers count alike."""
    personality = ctypes.CDLL(None).personality
    before = personality(_QUERY)
    personality(before | _NO_ADDRESS_RANDOMIZATION)
    try:
        yield
    finally:
        personality(before)
