"""The counts themselves, where a pass once hid them, against a real run of the target."""

from dataclasses import replace

import pytest

from hotorder import api
from hotorder.flow import fit
from hotorder.llvm import tools

KEEP = "__attribute__((noinline))"
METHODS = ["provenance", "provenance-edges"]


def projected(shop, source, level="O3-full", method="provenance", **options):
    """The projection of O0's profile, and the truth."""
    reference, target = (shop.build(source, each, **options) for each in ("O0", level))
    return api.project(reference, api.profile(reference)[0], target, method), api.profile(target)[0]


@pytest.mark.parametrize("method", METHODS)
def test_an_inlined_tail_recursion_has_the_runs_of_all_its_calls(shop, method):
    source = """
        volatile unsigned sink, rounds = 3000;
        static unsigned steps(unsigned n, unsigned done) {
            if (n == 1) return done;
            return steps(n % 2 ? 3 * n + 1 : n / 2, done ^ n);
        }
        int main(void) {
            for (unsigned i = 2; i < rounds; i++)
                sink = steps(i, 0);
        }"""
    ours, truth = projected(shop, source, "O3", method)
    assert max(truth["main"].blocks) > 200_000
    assert max(ours["main"].blocks) == max(truth["main"].blocks)


@pytest.mark.parametrize("method", METHODS)
def test_a_vector_loop_whose_stores_are_predicated(shop, method):
    source = f"""
        short marks[999], values[999]; volatile int n = 803;
        {KEEP} void f(short *restrict to, const short *restrict from, int n) {{
            for (int i = 0; i < n; i++)
                if (from[i] < 20)
                    to[i] = 1;
        }}
        int main(void) {{
            for (int i = 0; i < 999; i++) values[i] = i * i % 61;
            for (int k = 0; k < 50; k++) f(marks, values, n);
        }}"""
    ours, truth = projected(shop, source, method=method)
    assert len(truth["f"].blocks) > 40
    assert max(ours["f"].blocks) == max(truth["f"].blocks)
    assert sum(ours["f"].blocks) == pytest.approx(sum(truth["f"].blocks), rel=0.02)


def test_a_build_with_inlined_code_gets_its_own_counts_back(shop):
    source = """
        volatile int n = 300, sink;
        static void mark(int i) { if (i % 3) sink = i; }
        int main(void) {
            for (int i = 0; i < n; i++) { mark(i); mark(i * i); }
        }"""
    module = shop.build(source, "O3-full")
    truth = api.profile(module)[0]
    odd = replace(truth["main"], blocks=[count + 7 for count in truth["main"].blocks], contexts={})
    assert api.project(module, truth | {"main": odd}, module)["main"].blocks == odd.blocks


@pytest.mark.xfail(tools.version() >= "19", reason="the part that resumes gets one entry too many")
def test_the_parts_of_a_coroutine_keep_their_own_counts(shop):
    source = f"""
        #include <coroutine>
        volatile int sink;
        struct Task {{
            struct promise_type {{
                Task get_return_object() {{ return {{Handle::from_promise(*this)}}; }}
                std::suspend_always initial_suspend() {{ return {{}}; }}
                std::suspend_always final_suspend() noexcept {{ return {{}}; }}
                void return_void() {{}}
                void unhandled_exception() {{}}
            }};
            using Handle = std::coroutine_handle<promise_type>;
            Handle handle;
        }};
        {KEEP} Task ticks(int n) {{
            while (n--) {{ sink = n; co_await std::suspend_always(); }}
        }}
        int main() {{
            for (int k = 0; k < 7; k++) {{
                Task task = ticks(90);
                while (!task.handle.done()) task.handle.resume();
                task.handle.destroy();
            }}
        }}"""
    ours, truth = projected(shop, source, "O3", name="task.cpp", cflags=["-std=c++20"])
    entries = [{n: p.blocks[0] for n, p in each.items() if "ticks" in n} for each in (ours, truth)]
    assert entries[0] == entries[1]
    assert entries[0]["_Z5ticksi.destroy"] == 7


def test_each_inlined_copy_goes_as_it_did_for_its_caller(shop):
    source = f"""
        volatile int sink, zero, many = 1000;
        {KEEP} void note(void) {{ sink++; }}
        static void inner(int loud) {{ if (loud) note(); }}
        static void outer(int loud) {{ inner(loud); }}
        {KEEP} void quiet(void) {{ outer(zero); }}
        {KEEP} void noisy(void) {{ outer(!zero); }}
        int main(void) {{ for (int k = 0; k < many; k++) quiet(), noisy(); }}"""
    ours, truth = projected(shop, source)
    mean, _ = projected(shop, source, method="provenance-edges")
    for name in ("quiet", "noisy"):
        assert ours[name].blocks == truth[name].blocks != mean[name].blocks


@pytest.mark.xfail("19" <= tools.version() < "22", reason="a check before the loop gets 40 for 30")
def test_a_recorded_trip_distribution_is_divided_exactly(shop):
    source = f"""
        int a[999], b[999]; volatile int sizes[] = {{0, 0, 3, 500, 8, 0, 77, 2, 2, 130}};
        {KEEP} void f(int n) {{
            for (int i = 0; i < n; i++)
                a[i] = b[i] * 3;
        }}
        int main(void) {{ for (int k = 0; k < 100; k++) f(sizes[k % 10]); }}"""
    ours, truth = projected(shop, source)
    assert ours["f"].blocks == truth["f"].blocks


def test_edited_counts_outrank_the_calling_contexts_that_came_with_them(shop):
    source = f"volatile int s; {KEEP} void f(int n) {{ if (n)\n s++; }} int main(void) {{ f(s); }}"
    reference, target = shop.build(source), shop.build(source, "O1")
    profiles = api.profile(reference)[0]
    edited = {n: replace(p.scaled(5), contexts=p.contexts) for n, p in profiles.items()}
    assert api.project(reference, edited, target)["f"].blocks[0] == 5


@pytest.mark.parametrize("method", METHODS)
def test_an_unswitched_loop_runs_in_the_version_that_was_chosen(shop, method):
    source = f"""
        volatile int sink, quiet = 5, many = 4000; int data[4000];
        {KEEP} void f(int level, int n) {{
            unsigned sum = 0;
            for (int i = 0; i < n; i++) {{
                sum = sum * 31 + data[i];
                sink = i;
                if (level > 7)
                    sink = sum;
            }}
        }}
        int main(void) {{ for (int k = 0; k < 20; k++) f(quiet, many); }}"""
    ours, truth = projected(shop, source, method=method)
    assert ours["f"].blocks == truth["f"].blocks


def test_a_function_is_entered_no_more_often_than_it_is_still_called(shop):
    source = f"""
        volatile int sink, many = 5000;
        {KEEP} static int digits(int n) {{ return n < 10 ? 1 : n < 100 ? 2 : n / 100; }}
        int main(void) {{
            int last = 0, n = many;
            for (int i = 0; i < n; i++) {{
                sink = i;
                last = digits(i);
            }}
            sink = last;
        }}"""
    ours, truth = projected(shop, source)
    assert truth["digits"].blocks[0] == 1
    assert ours["digits"].blocks[0] == pytest.approx(1)


def test_the_members_of_a_string_are_counted_at_o0_too(shop):
    source = f"""
        #include <string>
        volatile int many = 3000;
        {KEEP} void grow(std::string &text) {{ text.push_back('x'); }}
        int main() {{
            std::string text;
            for (int k = 0; k < many; k++) grow(text);
        }}"""
    ours, truth = projected(shop, source, name="text.cpp", cflags=["-std=c++17"])
    [name] = (name for name in truth if "grow" in name)
    assert len(truth[name].blocks) > 3
    assert ours[name].blocks == truth[name].blocks


SCALE = f"""
    float x[5000], y[5000]; volatile int n = 4093;
    {KEEP} void scale(int n) {{
        for (int i = 0; i < n; i++)
            x[i] = y[i] * 2;
        y[0] = n;
    }}
    int main(void) {{ for (int k = 0; k < 6; k++) scale(n); }}"""


def by_clang(shop, *flags):
    tools.run("clang", *flags, "-c", "-emit-llvm", "program.c", "-o", "own.bc", cwd=shop.folder)
    return shop.folder / "own.bc"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("flags", ["-O3 -g", "-O2 -gdwarf-4", "-O2 -g -fno-vectorize"])
def test_a_target_with_plain_debug_information(shop, flags, method):
    reference, target = shop.build(SCALE), by_clang(shop, *flags.split())
    ours = api.project(reference, api.profile(reference)[0], target, method)
    assert ours["scale"].blocks == api.profile(target)[0]["scale"].blocks


def test_a_build_without_line_tables_is_refused(shop):
    reference, bare = shop.build(SCALE), by_clang(shop, "-O3")
    with pytest.raises(api.HotorderError, match="the target has no line tables for 'scale'"):
        api.project(reference, api.profile(reference)[0], bare)
    with pytest.raises(api.HotorderError, match="the reference has no line tables for 'scale'"):
        api.project(bare, api.profile(bare)[0], reference)


@pytest.mark.parametrize(
    ("cflags", "message"), [([], "program.c differs"), (["-gdwarf-4"], "lines of 'scale' differ")]
)
def test_edited_sources_are_refused(shop, cflags, message):
    reference = shop.build(SCALE, cflags=cflags)
    profiles = api.profile(reference)[0]
    edited = shop.build(SCALE.replace("    for (int i", "// note\nfor (int i"), "O2", cflags=cflags)
    with pytest.raises(api.HotorderError, match=message):
        api.project(reference, profiles, edited)


@pytest.mark.parametrize("method", ["provenance", "histogram"])
def test_another_program_is_refused(shop, method):
    reference = shop.build(SCALE)
    other = shop.build("int main(int n, char **v) { return n > 5; }", "O1", name="other.c")
    with pytest.raises(api.HotorderError, match="another program"):
        api.project(reference, api.profile(reference)[0], other, method)


def test_a_switch_of_many_cases_takes_the_solver_little_work(shop, monkeypatch):
    class Impatient(fit.ModelSolverHelper):
        def set_solver_specific_parameters(self, text):
            """GLOP's deterministic time counts operations, and no clock."""
            super().set_solver_specific_parameters(f"{text} max_deterministic_time:0.15")

    monkeypatch.setattr(fit, "ModelSolverHelper", Impatient)
    monkeypatch.setattr(fit, "repair", None)  # which it would fall back on
    cases = "".join(f"case {i}: note({i % 89}); sink += {i}; break;\n" for i in range(2500))
    source = f"""
        volatile int sink;
        {KEEP} void note(int i) {{ sink = i; }}
        {KEEP} void f(int x) {{ switch (x) {{\n{cases} }} }}
        int main(void) {{ for (int i = 0; i < 7000; i++) f(i % 2600); }}"""
    ours, truth = projected(shop, source, "O1")
    assert ours["f"].blocks == truth["f"].blocks
