"""Counts from short runs, against those of the run in full."""

import numpy as np
import pytest

from hotorder.experiment.repeats import at_repeat

SHAPES = {
    "plain": lambda n: [1, n, 5 * n + 2],
    "rotated": lambda n: [1, n - 1],
    "slow first repeat": lambda n: [n, max(n - 2, 0)],
    "quadratic": lambda n: [n, n * n],
    "peeled": lambda n: [n == 1, n > 1, n - 1],
    "unrolled by 2": lambda n: [n // 2, n % 2],
}
"""Counters by the number of repeats."""


def found(shape, repeat, **options):
    asked = set()
    counts = at_repeat(repeat, lambda n: asked.add(n) or np.array(SHAPES[shape](n)), **options)[0]
    assert counts.tolist() == SHAPES[shape](repeat)
    return asked


@pytest.mark.parametrize("shape", SHAPES)
def test_a_confirmed_line_gives_the_counts_in_full(shape):
    for repeat in (1, 2, 3, 4, 5, 40, 41):
        asked = found(shape, repeat)
        assert repeat > 3 or asked == {repeat}
    assert (41 in asked) == (shape in ("quadratic", "unrolled by 2"))


@pytest.mark.parametrize("shape", ["plain", "rotated", "peeled", "unrolled by 2"])
def test_what_the_optimizer_does_to_the_loop_of_repeats_shows_without_a_third_run(shape):
    asked = found(shape, 40, confirm=False)
    assert (asked == {1, 2}) == (shape in ("plain", "rotated"))


def test_a_program_that_o0_ran_in_full_runs_only_so():
    assert found("quadratic", 40, start=40, confirm=False) == {40}
