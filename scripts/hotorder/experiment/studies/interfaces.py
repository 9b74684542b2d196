"""The cost of one piece of work through the command line and through the API."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment.clock import timed

STARTER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status)
"""

type BothWays = tuple[Callable[[], object], Sequence[str | Path]]
"""A call of the API, and the arguments of the command that does the same."""


def costs(jobs: Mapping[str, BothWays]) -> Iterator[dict[str, object]]:
    """A row for each job, in order. Its command runs first, and then its call."""
    for job, (call, words) in jobs.items():
        seconds, megabytes = command_cost(*words)
        yield {"job": job, "api s": timed(call)[1], "command s": seconds, "command MB": megabytes}


def command_cost(*words: str | Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes. A small process starts it, whose peak it inherits."""
    command = Path(sys.executable).with_name("hotorder")
    line: list[str | Path] = [sys.executable, "-S", "-c", STARTER, command, *words]
    ended = subprocess.run(line, capture_output=True, errors="replace")
    if ended.returncode:
        raise HotorderError(f"`hotorder {words[0]}` failed: {ended.stderr.strip()}")
    seconds, kilobytes = map(float, ended.stdout.split())
    return seconds, kilobytes / 1024
