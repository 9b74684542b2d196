"""One run of an instrumented executable."""

import contextlib
import ctypes
import marshal
import os
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hotorder.core import signals
from hotorder.core.errors import HotorderError
from hotorder.llvm import supervisor
from hotorder.llvm.counter_file import counter_file, read_counters

_NO_ADDRESS_RANDOMIZATION = 0x40000
_QUERY = 0xFFFFFFFF


class Limits(NamedTuple):
    """What one run may use. `seconds` is CPU time; a run that sleeps gets ten times as long."""

    seconds: int
    megabytes: int

    def by_resource(self) -> dict[int, tuple[int, int]]:
        space = (self.megabytes << 20, self.megabytes << 20)
        return {
            resource.RLIMIT_DATA: space,
            resource.RLIMIT_FSIZE: space,
            resource.RLIMIT_CPU: (self.seconds, self.seconds + 1),
            resource.RLIMIT_CORE: (0, 0),
        }


class Finished(NamedTuple):
    """A run's exit status, and the sum of the counters of all its threads and processes."""

    status: int
    counters: NDArray[np.int64]


def execute(
    command: Sequence[str | Path],
    size: int,
    environment: Mapping[str, str],
    limits: Limits | None = None,
    cwd: Path | None = None,
    **streams: Any,
) -> Finished:
    """Run `command`, wait for all its descendants, and sum their `size` bytes of counters.

    Its first word is the path of the executable, or of a link to it, which is replaced by a copy
    for this run. A run that a signal or a limit ends is an error. Without `limits`, SIGINT and
    SIGTERM go to the program, which may then shut down cleanly.
    """
    with counter_file(Path(cwd or "", command[0]), size) as file:
        status = _supervised(list(map(str, command)), environment, limits, cwd=cwd, **streams)
        counters = read_counters(file, size)
    if status is None or status == -signal.SIGXCPU:
        raise HotorderError("the run timed out")
    if status < 0:
        raise HotorderError(f"the run was killed: {signal.strsignal(-status)}")
    if counters is None:
        raise HotorderError(f"the program did not start (exit status {status})")
    return Finished(status, counters)


def _supervised(
    command: list[str], environment: Mapping[str, str], limits: Limits | None, **options: Any
) -> int | None:
    """The exit status or negated signal, or None after a time-out. No process is left behind."""
    seconds, resources = (10 * limits.seconds, limits.by_resource()) if limits else (None, {})
    received = []

    def pass_on(number: int, _: object) -> None:
        received.append(number)
        process.send_signal(number)

    with tempfile.TemporaryFile(buffering=0) as channel, contextlib.ExitStack() as stack:
        marshal.dump((os.getpid(), seconds, command, dict(environment), resources), channel)
        channel.seek(0)
        script = [sys.executable, "-I", "-S", supervisor.__file__, str(channel.fileno())]
        with fixed_addresses(), signals.all_blocked():
            process = subprocess.Popen(script, pass_fds=[channel.fileno()], **options)
            stack.callback(process.wait)
            stack.callback(process.send_signal, supervisor.KILL_ALL)
        with signals.handling(() if limits else supervisor.PASSED_ON, pass_on):
            process.wait()
        if process.returncode:
            raise HotorderError("the process that watched over the run was killed")
        channel.seek(0)
        status: int | None = marshal.load(channel)
    if received and status and status < 0:  # the program did not handle it, so it is ours again
        signal.raise_signal(received[-1])
    return status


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
