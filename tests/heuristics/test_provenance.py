"""Each projection is checked against a real run of the optimized program."""

import subprocess

import pytest

from hotorder import api
from hotorder.llvm import build, pipeline, tools
from hotorder.llvm.annotate import annotate
from hotorder.llvm.read import read_module
from hotorder.project.provenance import solver

KEEP = "__attribute__((noinline))"


def after(shop, source, passes):
    """The projection of O0's profile across `passes`, and the truth."""
    reference, target = shop.build(source), shop.folder / "target.bc"
    build.optimize(reference, [f"function({passes},instnamer)", *build.CANONICAL], target)
    assert read_module(reference)["f"].fingerprint != read_module(target)["f"].fingerprint
    return api.project(reference, api.profile(reference)[0], target), api.profile(target)[0]


def between(shop, source, old, new):
    reference, target = shop.build(source, old), shop.build(source, new)
    return api.project(reference, api.profile(reference)[0], target), api.profile(target)[0]


def calling(body, calls, parameters="int n"):
    return f"""
        int a[4096], b[4096], hits; volatile int ten = 10, zero;
        {KEEP} void note(int x) {{ hits += x; }}
        {KEEP} int f({parameters}) {{ {body} return hits; }}
        int main(void) {{ {calls} return 0; }}"""


@pytest.mark.parametrize("trips", [0, 1, 7])
def test_rotation_of_a_loop_with_an_exit_that_is_never_taken(shop, trips):
    loop = "for (int i = 0; i < n; i++) {\n if (a[i]) return -1;\n note(i); }"
    ours, truth = after(shop, calling(loop, f"f({trips}); f({trips});"), "loop(loop-rotate)")
    assert ours["f"].is_conserved()
    assert ours["f"].blocks == truth["f"].blocks


@pytest.mark.parametrize(("level", "trips"), [("O3", 10), ("O3", 3), ("O3-full", 43)])
def test_unrolled_and_vector_copies_divide_the_trips_with_the_remainder(shop, level, trips):
    loop = "for (int i = 0; i < n; i++)\n a[i] = b[i] * 3 + i;"
    source = calling(loop, f"for (int k = 0; k < ten; k++) f({trips} + zero);")
    ours, truth = between(shop, source, "O0", level)
    assert len(truth["f"].blocks) > 10
    assert ours["f"].blocks == truth["f"].blocks


def test_a_vector_loop_is_not_counted_again_in_its_remainder(shop):
    source = calling("for (int i = 0; i < n; i++)\n a[i] = b[i] + i;", "f(40 * ten);")
    ours, truth = between(shop, source, "O1", "O3-full")
    assert ours["f"].blocks == truth["f"].blocks


def test_from_an_unrolled_loop_back_to_o0(shop):
    source = calling("for (int i = 0; i < n; i++)\n a[i] = b[i] * 3 + i;", "f(ten);")
    ours, truth = between(shop, source, "O3", "O0")
    assert ours["f"].blocks == truth["f"].blocks


def test_the_hot_successor_stays_hot_when_common_code_is_sunk(shop):
    choice = "if (n < 0) {\n note(1);\n a[0] = n; } else {\n note(2); note(3);\n a[0] = n; }"
    source = calling(choice, "for (int k = 0; k < ten; k++) f(k);")
    reference = shop.build(source)
    target = shop.folder / "target.bc"
    build.optimize(
        reference, ["function(simplifycfg<sink-common-insts>)", *build.CANONICAL], target
    )
    ours = api.project(reference, api.profile(reference)[0], target)
    assert ours["f"].blocks == api.profile(target)[0]["f"].blocks
    assert sorted(ours["f"].blocks) == [0, 10, 10, 10]


def test_a_branch_on_a_flag_that_was_set_earlier(shop):
    flag = "int on = 0;\n if (n % 5) {\n on = 1; note(1); }\n if (on)\n note(2);\n else\n note(3);"
    ours, truth = after(shop, calling(flag, "for (int k = 0; k < 50; k++) f(k);"), "jump-threading")
    assert ours["f"].blocks == truth["f"].blocks


def test_a_chain_of_tests_that_became_a_switch(shop):
    chain = "if (n == 1 || n == 70 || n == 900)\n note(n);"
    source = calling(chain, "f(zero); f(1 + zero); f(900 + zero); f(900 + zero); f(900 + zero);")
    ours, truth = between(shop, source, "O0", "O3")
    assert max(map(len, truth["f"].graph.successors)) > 2
    assert ours["f"].blocks == truth["f"].blocks


def test_recursion_that_became_a_loop(shop):
    body = "if (!m)\n return n;\n return f(m, n % m);"
    ours, truth = between(shop, calling(body, "f(89 * ten, 55 * ten);", "int n, int m"), "O0", "O3")
    assert ours["f"].blocks == truth["f"].blocks


def test_an_inlined_body_gets_the_runs_of_its_call_site(shop):
    source = f"""
        int hits; volatile int ten = 10;
        {KEEP} void note(void) {{ hits++; }}
        static void g(int k) {{ if (k % 2) note(); }}
        int main(void) {{
            for (int k = 0; k < ten; k++) g(k);
            for (int k = 0; k < 100 * ten; k++) g(k);
        }}"""
    ours, truth = between(shop, source, "O0", "O1")
    assert "g" not in truth
    assert ours["main"].blocks == truth["main"].blocks


def test_a_function_that_never_ran_has_no_counts_but_ranks_its_loop_first(shop):
    source = calling("while (n--)\n note(n);", "if (zero) f(3);")
    ours, _ = between(shop, source, "O0", "O1")
    assert not any(ours["f"].blocks)
    assert 0 < ours["f"].ranking[0] < max(ours["f"].ranking)


def test_a_predicted_profile_keeps_its_fractions(shop):
    source = calling("if (n > 3)\n note(1);", "f(ten);")
    reference, target = shop.build(source), shop.build(source, "O1")
    predicted = api.predict(reference, "llvm")
    ours = api.project(reference, predicted, target)
    assert sorted(ours["f"].blocks) == pytest.approx(sorted(predicted["f"].blocks))


def test_carried_weights_settle_what_count_constraints_leave_open(shop):
    loop = "for (int i = 0; i < n; i++)\n note(i);"
    source = calling(loop, "for (int k = 0; k < 10; k++) f(k < 6 ? 0 : 25);")
    reference, target = shop.build(source), shop.build(source, "O1")
    truth, profile = api.profile(target)[0], api.profile(reference)[0]
    edges = "provenance-edges"
    annotate(target, truth, weighted := shop.folder / "weighted.bc")
    assert api.project(reference, profile, target, edges)["f"].blocks != truth["f"].blocks
    assert api.project(reference, profile, weighted, edges)["f"].blocks == truth["f"].blocks


def test_the_steps_of_o3_are_those_that_opt_runs(shop):
    module = shop.build(calling("for (int i = 0; i < n; i++) note(i);", "f(ten);"))
    steps = pipeline.steps()
    assert {"inline", "loop-rotate", "loop-vectorize"} <= {name for name, _ in steps}
    build.optimize(module, [passes for _, passes in steps], module)
    tools.run("clang", module, "-o", program := shop.folder / "a.out")
    assert subprocess.run([program]).returncode == 0


def test_thousands_of_blocks_from_one_macro_are_matched_by_their_opcodes(shop, monkeypatch):
    monkeypatch.setattr(solver, "MOST_COPIES", 0)
    body = "if (n % 3) {\n note(1); goto on; }\n note(2); note(3);\n on: note(4); goto end;\n end:"
    source = calling(body, "for (int k = 0; k < ten; k++) f(k);")
    ours, truth = after(shop, source, "simplifycfg")
    assert ours["f"].blocks == truth["f"].blocks
