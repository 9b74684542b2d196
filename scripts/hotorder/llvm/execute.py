"""One run of an instrumented executable."""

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
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotorder.core.errors import HotorderError

_NO_ADDRESS_RANDOMIZATION = 0x40000
_QUERY = 0xFFFFFFFF


class Limits(NamedTuple):
    """What one run may use. `seconds` is CPU time; a run that sleeps gets ten times as long."""

    seconds: int
    megabytes: int


class Counted(NamedTuple):
    status: int
    counters: NDArray[np.int64]


def execute(
    command: Sequence[str],
    size: int,
    environment: Mapping[str, str],
    limits: Limits | None = None,
    **streams_and_folder: Any,
) -> Counted:
    """Run `command`, wait for its children too, and sum its counter files of `size` bytes.

    A run that a signal or a limit ends, or that leaves no whole counter file, is an error.
    """
    with tempfile.TemporaryDirectory(prefix="hotorder-") as folder:
        running = Path(folder, "running")
        running.touch()
        deadline = time.monotonic() + 10 * limits.seconds if limits else float("inf")
        with fixed_addresses():
            process = subprocess.Popen(
                command,
                env={**environment, "HOTORDER_COUNTERS": folder},
                start_new_session=limits is not None,
                **streams_and_folder,
            )
        with process, _limited(process.pid, limits), running.open("rb") as lock:
            _wait(process, lock, deadline)
        _check_ending(process.returncode)
        files = sorted(set(Path(folder).iterdir()) - {running})
        if not files:
            raise HotorderError(f"the program did not start (exit status {process.returncode})")
        if any(file.stat().st_size != size for file in files):
            raise HotorderError("a counter file of the run was cut off")
        counters = np.zeros(size // np.dtype(np.int64).itemsize, dtype=np.int64)
        for file in files:
            counters += np.fromfile(file, dtype=np.int64)
    return Counted(process.returncode, counters[1:])  # the first word is the runtime's


def _check_ending(status: int) -> None:
    if status == -signal.SIGXCPU:
        raise HotorderError("the run timed out")
    if status < 0:
        raise HotorderError(f"the run was killed: {signal.strsignal(-status)}")


def _wait(process: subprocess.Popen[bytes], lock: IO[bytes], deadline: float) -> None:
    """Until the process has ended and no child of it holds `lock`."""
    pause = 0.0005
    while time.monotonic() < deadline:
        if process.poll() is not None:
            with contextlib.suppress(BlockingIOError):
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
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
def fixed_addresses() -> Iterator[None]:
    """Start children as `setarch -R` does, so programs that hash pointers count alike."""
    personality = ctypes.CDLL(None).personality
    before = personality(_QUERY)
    personality(before | _NO_ADDRESS_RANDOMIZATION)
    try:
        yield
    finally:
        personality(before)
