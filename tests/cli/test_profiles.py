"""`annotate`, `merge` and `show`."""

import re

import pytest

from hotorder import api
from hotorder.cli.main import main
from hotorder.llvm import tools
from support import Workshop

PROGRAM = """volatile int sink;
void rare(void) { sink = 0; }
void often(int i) { switch (i % 10) { case 1: case 2: sink++; break; case 3: sink--; } }
void unused(int i) { if (i) sink++; }
int main(void) { for (int i = 0; i < 100000; i++) often(i); rare(); }"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("built"))
    api.save(shop.profile(PROGRAM), shop.folder / "p.json")
    api.save(api.predict(shop.folder / "O0.bc", "llvm"), shop.folder / "predicted.json")
    api.save(api.predict(shop.build(PROGRAM, "O2"), "llvm"), shop.folder / "other.json")
    return shop.folder


@pytest.fixture(autouse=True)
def inside(built, monkeypatch):
    monkeypatch.chdir(built)


def hotorder(line):
    return main(line.split())


def opt(module, passes):
    return tools.run("opt", "-disable-output", f"-passes={passes}", module).stderr


@pytest.mark.parametrize("weight", [1, 10**9])
def test_llvm_reads_back_the_counts_that_were_annotated(weight):
    hotorder(f"merge --weighted-input {weight},p.json -o big.json")
    assert hotorder("annotate O0.bc big.json -o y.bc") == 0
    found = re.findall(r"count = (\d+)", opt("y.bc", "print<block-freq>"))
    true = [count for profile in api.load("big.json").values() for count in profile.blocks]
    assert list(map(int, found)) == pytest.approx(true, rel=1e-3)
    summary = opt("y.bc", "print-profile-summary")
    assert "often :hot" in summary
    assert "unused :cold" in summary


def test_a_prediction_gives_weights_but_makes_nothing_cold():
    hotorder("annotate O0.bc predicted.json -o y.bc")
    assert "branch_weights" in tools.run("opt", "-S", "y.bc").stdout
    assert not re.search(":hot|:cold", opt("y.bc", "print-profile-summary"))


@pytest.mark.parametrize("method", ["histogram", "hash", "provenance"])
def test_a_projected_prediction_is_still_a_prediction(method):
    assert hotorder(f"project O0.bc predicted.json O2.bc --method {method} -o moved.json") == 0
    assert {(p.kind, p.scope) for p in api.load("moved.json").values()} == {("predicted", "call")}
    hotorder("annotate O2.bc moved.json -o y.bc")
    assert not re.search('"function_entry|ProfileSummary', tools.run("opt", "-S", "y.bc").stdout)


def test_random_is_a_prediction_too(capsys):
    hotorder("predict O0.bc --method random -o random.json")
    hotorder("annotate O0.bc random.json -o y.bc")
    assert not re.search('"function_entry|ProfileSummary', tools.run("opt", "-S", "y.bc").stdout)
    hotorder("score p.json random.json")
    assert "far_off" not in capsys.readouterr().out


def test_a_function_that_never_ran_has_the_count_0_after_projection(capsys):
    hotorder("project O0.bc p.json O2.bc -o projected.json")
    hotorder("annotate O2.bc projected.json -o y.bc")
    text = tools.run("opt", "-S", "y.bc").stdout
    node = re.search(r"@unused\(.* !prof (!\d+)", text)[1]
    assert f'{node} = !{{!"function_entry_count", i64 0}}' in text
    hotorder("show projected.json")
    printed = capsys.readouterr().out.splitlines()
    assert "Kind: projected, a whole run" in printed
    assert "Functions that ran: 1" in printed  # the others were inlined into main


def test_llvm_reads_back_the_counts_of_a_loop_with_two_entrances(shop):
    source = """volatile int sink;
        void f(int side, int n) {
            if (side) goto tock;
        tick:
            sink++;
            if (--n % 30) goto tick;
        tock:
            sink--;
            if (--n > 0) goto tick;
        }
        int main(void) { for (int i = 0; i < 40; i++) f(i % 4, 600); }"""
    truth = shop.profile(source)
    api.annotate(shop.folder / "O0.bc", truth, annotated := shop.folder / "y.bc")
    found = re.findall(r"count = (\d+)", opt(annotated, "print<block-freq>"))
    true = [count for profile in truth.values() for count in profile.blocks]
    assert list(map(int, found)) == pytest.approx(true, rel=0.01)


def test_a_profile_of_clang_is_named_as_one(built, capsys):
    (built / "text").write_text(":ir\nmain\n1\n1\n1\n")
    tools.run("llvm-profdata", "merge", "text", "-o", "clang.profdata")
    for line in ("show clang.profdata", "project O0.bc clang.profdata O2.bc -o out"):
        assert hotorder(line) == 1
        assert "are read by `hotorder refresh`" in capsys.readouterr().err


def test_merge_adds_with_weights_and_stays_exact():
    assert hotorder(f"merge p.json p.json --weighted-input={2**60},p.json -o sum.json") == 0
    one, merged = api.load("p.json")["often"], api.load("sum.json")["often"]
    assert merged.blocks == [count * (2**60 + 2) for count in one.blocks]
    assert merged.is_conserved()


def test_show_gives_totals_counts_and_the_hottest(capsys):
    hotorder("show p.json --function oft --counts --topn 1")
    printed = capsys.readouterr().out
    for line in ("Functions shown: 1", "Total functions: 4", "Maximum function count: 100000"):
        assert line in printed.splitlines()
    assert re.search(r"\w+: 20000 -> \w+ 20000", printed)
    assert printed.endswith("  main, max count = 100001\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("merge p.json other.json -o out", "profiles 1 and 2 are not of one build"),
        ("merge p.json predicted.json -o out", "a prediction is of one call"),
        ("merge -o out", "one or more profiles"),
        ("merge --weighted-input 0,p.json -o out", "above 0"),
        ("merge --weighted-input 2,p.json -o p.json", "would overwrite the input"),
        ("annotate O2.bc p.json -o out", "not that of O2.bc"),
        ("annotate once.bc p.json -o out", "already carries a profile"),
        ("show O0.bc", "not a hotorder profile"),
    ],
)
def test_bad_input_is_named(built, capsys, line, message):
    hotorder("annotate O0.bc p.json -o once.bc")
    assert hotorder(line) == 1
    assert message in capsys.readouterr().err
    assert not (built / "out").exists()
