"""CPU time, which other jobs on the machine disturb far less than they do the wall clock."""

import resource
import time
from collections.abc import Callable


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    """The result of `work` and its CPU seconds, those of child processes included."""
    start = _now()
    return work(), _now() - start


def _now() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
