"""The true counts of one input, from runs that behave as the O0 build does."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import NamedTuple

from numpy.typing import ArrayLike

from hotorder.core.errors import HotorderError
from hotorder.core.metrics import Integers
from hotorder.experiment.artifacts import Builds
from hotorder.experiment.repeats import at_repeat
from hotorder.experiment.runs import Observed, run_once
from hotorder.experiment.suites.program import Run
from hotorder.llvm.execute import Limits

log = logging.getLogger(__name__)


class Expected(NamedTuple):
    """How O0 behaves on an input."""

    repeats: int
    """From so many repeats on, its counts lie on a line. If they lie on none, it is all of them."""
    outputs: dict[str, str]
    """The digest of each output of so many repeats that depends on no time or address."""


def measure_unoptimized(builds: Builds, run: Run, limits: Limits) -> tuple[Integers, Expected]:
    """O0's counters. An input on which two runs of it give different counts is refused."""
    observe = partial(_observed, builds, "O0", run, limits)
    kept = cache(observe)
    first, moved = kept(1), observe(1, shifted=True)
    steady = first.outputs.items() & moved.outputs.items()
    if (first.counters != moved.counters).any():  # which is no fault if the move alone did it
        second = observe(1)
        if (first.counters != second.counters).any():
            raise HotorderError("the counts differ between two runs at O0")
        steady &= second.outputs.items()
    with _failing_at("O0"):
        counters, repeats = at_repeat(run.repeat or 1, lambda number: kept(number).counters)
    written = kept(repeats).outputs
    names = sorted(dict(steady).keys() & written)
    return counters, Expected(repeats, {name: written[name] for name in names})


def measure(
    builds: Builds,
    build: str,
    run: Run,
    expected: Expected,
    limits: Limits,
    iterations: ArrayLike | None = None,
) -> Integers:
    """The counters of another build, provided that it writes what is `expected`.

    Whether each repeat does the same work depends on the source and the input, so O0 has shown it
    for all builds. Only counters of `iterations` have their line confirmed again.
    """
    observe = cache(partial(_observed, builds, build, run, limits))
    with _failing_at(build):
        for name, digest in expected.outputs.items():
            if observe(expected.repeats).outputs.get(name) != digest:
                raise HotorderError(f"the output ({name}) differs from O0's")
        confirm, optional = (False, False) if iterations is None else (True, iterations)
        counters, _ = at_repeat(
            run.repeat or 1, lambda n: observe(n).counters, expected.repeats, confirm, optional
        )
    return counters


def _observed(
    builds: Builds, build: str, run: Run, limits: Limits, repeats: int, shifted: bool = False
) -> Observed:
    log.info("input %d, %s, %d repeats of %d", run.number, build, repeats, run.repeat or 1)
    return run_once(builds, build, run, limits, repeats, shifted)


@contextmanager
def _failing_at(build: str) -> Iterator[None]:
    try:
        yield
    except HotorderError as error:
        raise HotorderError(f"{error} at {build}") from None
