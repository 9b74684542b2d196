import math
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hotorder.core.metrics import far_off, score


def brute_force(names, truth, estimate):
    def ahead(counts, i, j):
        return (-counts[i], names[i]) < (-counts[j], names[j])

    pairs = list(combinations(range(len(names)), 2))
    swapped = [(i, j) for i, j in pairs if ahead(truth, i, j) != ahead(estimate, i, j)]
    real = sum(truth[i] != truth[j] for i, j in swapped)
    distinct = sum(truth[i] != truth[j] for i, j in pairs)
    shares = [[count / (sum(counts) or 1) for count in counts] for counts in (truth, estimate)]
    return [
        100 - 100 * len(swapped) / len(pairs),
        100 - 100 * real / len(pairs),
        100 - 100 * real / distinct if distinct else math.nan,
        100 * sum(map(min, *shares, strict=True)),
    ]


@given(st.data(), st.integers(2, 40), st.sampled_from([1, 4, 2**40]))
def test_agrees_with_brute_force(data, size, most):
    names = data.draw(st.permutations([f"bb{number}" for number in range(size)]))
    rows = st.lists(
        st.lists(st.integers(0, most), min_size=size, max_size=size), min_size=1, max_size=3
    )
    truths, estimates = data.draw(rows), data.draw(rows)
    found = score(names, truths, estimates)
    for e, estimate in enumerate(estimates):
        for t, truth in enumerate(truths):
            assert found[e, t] == pytest.approx(brute_force(names, truth, estimate), nan_ok=True)


def test_thesis_example_2_4_has_three_swaps():
    names = [f"bb{number}" for number in range(5)]
    assert score(names, [[3, 27, 24, 24, 3]], [[5, 4, 3, 2, 1]])[0, 0, 1] == pytest.approx(70)


def test_floating_point_noise_splits_no_tie():
    assert score("abc", [[7, 7, 1]], [[0.3, 0.1 + 0.2, 0.1]])[0, 0, 0] == 100


def test_large_exact_counts_keep_their_order():
    counts = [[10**9, 10**9 + 1, 1]]
    assert score("abc", counts, counts)[0, 0] == pytest.approx([100] * 4)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 10**6)), min_size=1, max_size=30))
def test_far_off_is_what_its_definition_counts(blocks):
    truth, estimate = zip((1, 1), *blocks, strict=True)
    hot = [
        (true, estimated)
        for true, estimated in zip(truth, estimate, strict=True)
        if 100 * sum(other for other in truth if other > true) < 99 * sum(truth)
    ]
    wrong = [1 for true, estimated in hot if not true / 2 <= estimated <= true * 2]
    assert far_off(truth, estimate) == pytest.approx(100 * len(wrong) / len(hot))
