"""The study of LLVM's decisions, on a program whose counts are known from its text."""

import shutil

import pytest

from hotorder.experiment.studies import decisions
from hotorder.experiment.suites.program import Recipe, Run
from hotorder.llvm.compile_commands import Command
from hotorder.predict import SHIPPED_MODEL
from hotorder.report import predicted

TRIPS = 100_000
SOURCE = f"""volatile int sink, trips = {TRIPS};
void leaf(int i) {{ {"sink += i; " * 25} }}
int main() {{ for (int i = 0; i < trips; i++) leaf(i); }}
"""


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_only_heat_saves_the_calls(tmp_path):
    (tmp_path / "a.c").write_text(SOURCE)
    recipe, run = Recipe([Command(tmp_path, tmp_path / "a.c")], []), Run(1, [], None, {})
    counts = decisions.build(recipe, run, SHIPPED_MODEL, tmp_path / "builds")
    found = counts.set_index("build")
    saved = found.loc["none", "calls"] - found["calls"]
    assert (saved / TRIPS).round(2).tolist() == found["inlined"].tolist() == [0, 0, 0, 1, 1]
    assert found.loc["none", "taken branches"] == pytest.approx(TRIPS, rel=0.2)

    runs = decisions.time("a", [run], tmp_path / "builds", 2)
    table = predicted.decisions(counts.assign(program="a"), runs).frame
    calls = table.set_index(["program", "build"])["calls"]
    assert calls["all", "predicted"] < 5 and calls["a", "weights"] == pytest.approx(100, abs=0.1)
