"""Functions that have broken other tools, through every heuristic that is registered."""

import math

import pytest

from hotorder import api
from hotorder.core.profile import Profile
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS
from support import Workshop

APART = "__attribute__((noinline))"
SOURCES = {
    "main.c": f"""#include <stdlib.h>
        volatile int sink;
        void few(void), many(void);
        {APART} void one_block(void) {{ sink = 1; }}
        {APART} void irreducible(int n) {{
          if (sink & 1) goto second;
          first: sink += 3;
          second: sink ^= n;
          if (n-- > 0) goto first;
        }}
        {APART} void ends_in_unreachable(void) {{ if (sink == -1) abort(); exit(0); }}
        {APART} void leave(int i) {{ if (i == 500) ends_in_unreachable(); }}
        {APART} void no_exit(void) {{ for (int i = 0;; i++) if (sink & 2) sink--; else leave(i); }}
        int main(void) {{ one_block(); irreducible(300); few(); many(); sink = 0; no_exit(); }}""",
    **{
        f"{name}/util.c": f"""extern volatile int sink;
            {APART} static void same(void) {{ while (sink--) __asm__ volatile(""); }}
            void {name}(void) {{ sink = {trips}; same(); }}"""
        for name, trips in (("few", 5), ("many", 7000))
    },
}
LEVELS = ("O0", "O2")


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """The module and the true profile of each level. The files are linked in opposite orders."""
    shop = Workshop(tmp_path_factory.mktemp("hard"))
    orders = (SOURCES, dict(reversed(SOURCES.items())))
    modules = [shop.build(files, level) for files, level in zip(orders, LEVELS, strict=True)]
    return [(module, api.profile(module)[0]) for module in modules]


def assert_valid(estimate, truth):
    assert {name: p.graph.fingerprint for name, p in estimate.items()} == {
        name: p.graph.fingerprint for name, p in truth.items()
    }
    for profile in estimate.values():
        assert set(profile.edges) == set(profile.graph.edges)
        assert all(0 <= count < math.inf for count in [*profile.blocks, *profile.edges.values()])


@pytest.mark.parametrize("method", PREDICTORS)
def test_a_predictor_gives_every_block_a_value(builds, method):
    for module, truth in builds:
        estimate = api.predict(module, method)
        assert_valid(estimate, truth)
        cycle = estimate["irreducible"].blocks
        assert min(cycle) > 0
        assert method == "random" or max(cycle) > cycle[0]


@pytest.mark.parametrize("scale", [1, 2**50])
@pytest.mark.parametrize("method", PROJECTORS)
def test_a_projector_keeps_each_function_as_hot_as_it_was(builds, method, scale):
    """That holds for two static functions of one name too, and for counts near 2**63."""
    (reference, known), (target, truth) = builds
    estimate = api.project(
        reference, {n: p.scaled(scale) for n, p in known.items()}, target, method
    )
    assert_valid(estimate, truth)
    namesakes = sorted(
        (n for n in truth if n.startswith("same")), key=lambda n: max(truth[n].blocks)
    )
    few, many = (max(estimate[name].blocks) / scale for name in namesakes)
    assert 0 < few < 20
    assert 0 < many < 20_000
    if not method.endswith(("-unrepaired", "-artifact")):
        assert all(profile.is_conserved(1e-6) for profile in estimate.values())
        assert max(estimate["one_block"].blocks) == pytest.approx(scale)


@pytest.mark.parametrize("method", PROJECTORS)
def test_hot_loops_under_entries_that_count_zero_stay_hot(builds, method):
    module, truth = builds[0]
    sampled = {n: Profile(p.graph, [0, *p.blocks[1:]], p.edges) for n, p in truth.items()}
    estimate = api.project(module, sampled, module, method)
    assert_valid(estimate, truth)
    for name in ("irreducible", "no_exit"):
        assert max(estimate[name].blocks) == pytest.approx(max(truth[name].blocks), rel=0.1)
