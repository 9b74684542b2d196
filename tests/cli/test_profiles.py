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
