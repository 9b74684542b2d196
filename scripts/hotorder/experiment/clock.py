"""CPU time, which other jobs on the machine disturb far less than they do the wall clock."""

import resource
import time
from collections.abc import Callable, Collection, Iterator
from random import Random


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    """The result of `work` and its CPU seconds, those of child processes included."""
    start = _now()
    return work(), _now() - start


def in_rounds(names: Collection[str], rounds: int) -> Iterator[tuple[int, str]]:
    """Each round has every name once, in an order of its own, so that noise hits all alike."""
    order = Random(0)
    for number in range(rounds):
        yield from ((number, name) for name in order.sample([*names], len(names)))


def _now() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
