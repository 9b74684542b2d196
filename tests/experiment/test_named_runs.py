"""Runs with other settings, comparing two, and going from a cell to its functions."""

import json
import re
import shutil

import pandas as pd
import pytest

from hotorder.cli.main import main
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.csv_files import read_csv
from support import snakemake

TINY = ["--config", "suite=tiny"]
FEW = ["heuristics=[hash, llvm]", "passes=[loop-unroll]"]
OWN = "pipelines={same: -O3, unrolled: 'default<O1>,loop-unroll'}"


def tables(folder):
    files = [*folder.glob("*.csv"), *folder.glob("tables/*"), *folder.glob("figures/*")]
    return {file.relative_to(folder): file.read_bytes() for file in files}


def level_files(results):
    return {file: file.stat().st_mtime_ns for file in results.glob("work/*/levels/*/index.json")}


@pytest.fixture(scope="module")
def runs(whole, tmp_path_factory):
    """A whole run, then a named one, then one with no name. Also what the first left."""
    folder = shutil.copytree(whole, tmp_path_factory.mktemp("runs") / "all")
    results = folder / "results/tiny"
    first, built = tables(results), level_files(results)
    snakemake(folder, "results/tiny/runs/mine/tables/rq2.csv", *TINY, *FEW, OWN, "run=mine")
    assert tables(results) == first
    snakemake(folder, "results/tiny/tables/rq2.csv", *TINY, *FEW)
    assert built and level_files(results) == built
    return folder, results, first


def test_no_run_overwrites_the_tables_of_another(runs):
    _, results, first = runs
    assert tables(results / "runs/default") == first != tables(results)
    (unnamed,) = results.glob("runs/heuristics-passes-*")
    assert (unnamed / "tables/rq2.csv").read_bytes() == (results / "tables/rq2.csv").read_bytes()
    assert set(read_csv(unnamed / "accuracy.csv")["heuristic"]) == {"hash", "llvm", "perfect"}
    assert json.loads((unnamed / "record.json").read_text())["passes"] == ["loop-unroll"]


def test_a_name_that_is_taken_refuses_other_settings(runs):
    folder, results, _ = runs
    before = tables(results / "runs/mine")
    failed = snakemake(folder, *TINY, *FEW, "run=mine", check=False)
    assert failed.returncode
    assert "the run mine was made with pipelines: " in failed.stdout
    assert tables(results / "runs/mine") == before


def test_a_pipeline_of_ones_own_is_a_level(runs):
    """The flag -O3 is what O3-full is, so the two must score alike."""
    _, results, _ = runs
    accuracy = read_csv(results / "runs/mine/accuracy.csv")
    same, ours = (accuracy[accuracy["target"] == name] for name in ("same", "O3-full"))
    assert set(same["reference"]) == {"", "O0", "O1", "O2", "O3"}
    assert same.drop(columns="target").to_csv(index=False) == ours.drop(columns="target").to_csv(
        index=False
    )
    (folder,) = results.glob("work/builds/own-*/sort")
    digests = Builds.load(folder).digests
    assert digests["unrolled"] not in {digests["same"], digests["O0"], digests["O1"]}
    counts = Counts.load(results / "work/counts" / folder.parent.name / "sort")
    assert len(counts.counters("unrolled")) == len(counts.inputs) > 1


def test_a_comparison_has_the_figures_of_both_runs(runs, tmp_path):
    """One run's `hash` is made worse by 10 points on every row, so that is the whole interval."""
    folder = shutil.copytree(runs[0], tmp_path / "copy")
    mine = folder / "results/tiny/runs/mine"
    for file in mine.glob("rows/levels/*"):
        rows = pd.read_parquet(file)
        rows.loc[rows["heuristic"] == "hash", "distinct"] -= 10
        rows.to_parquet(file)
    said = snakemake(folder, "compare", *TINY, "compare=[default, mine]").stdout
    assert re.search(r"in 20 of 25 cells, most for hash from O\d to \S+: -10.00", said)
    table = read_csv(folder / "results/tiny/comparisons/mine-vs-default.csv")
    table = table.query("metric == 'distinct'").set_index(["heuristic", "reference", "target"])
    gaps = table[["difference", "low", "high"]]
    assert (gaps.loc["hash"] == -10).all(axis=None) and (gaps.loc["llvm"] == 0).all(axis=None)
    cell = "heuristic == 'hash' and reference == 'O0' and target == 'O3' and inputs == 'all'"
    theirs = read_csv(mine / "accuracy.csv").query(f"{cell} and population == 'paired'")
    assert table.loc[("hash", "O0", "O3"), "baseline"] == round(theirs["distinct"].item(), 2)


def test_comparing_with_a_run_that_is_not_there_lists_the_runs(runs):
    failed = snakemake(runs[0], "compare", *TINY, "compare=[default, mien]", check=False)
    assert failed.returncode
    assert re.search("no finished run 'mien'; .* are default, heuristics-.*, mine", failed.stdout)


@pytest.mark.parametrize(
    ("heuristic", "reference", "target"),
    [("hash", "O0", "O3"), ("llvm", "", "unrolled"), ("hash", "O0", "loop-unroll")],
)
def test_the_worst_functions_add_up_to_the_cell(
    runs, capsys, tmp_path, heuristic, reference, target
):
    mine, page = runs[1] / "runs/mine", tmp_path / "page.html"
    options = ["--target", target, "--top", "99", "-o", str(page)]
    assert main(["worst", str(mine), heuristic, *options]) == 0
    _, _, _, *lines, _, _ = capsys.readouterr().out.splitlines()
    lost = [float(line.split()[0]) for line in lines]
    cell = "reference == @reference and target == @target and population == 'paired'"
    accuracy = read_csv(mine / "accuracy.csv").query(cell).drop_duplicates("heuristic")
    scores = accuracy.set_index("heuristic")["distinct"]
    assert lost == sorted(lost, reverse=True)
    assert sum(lost) == pytest.approx(scores["perfect"] - scores[heuristic], abs=0.05)
    assert re.findall(r"<h3 .*>(.*)</h3>", page.read_text()) == [lines[0].split()[-1]]


def test_no_page_is_drawn_from_estimates_that_the_run_did_not_score(finished, capsys, tmp_path):
    estimates = finished / "results/tiny/work/estimates/levels"
    shutil.copytree(estimates / "provenance", estimates / "hash", dirs_exist_ok=True)
    assert main(["worst", str(finished / "results/tiny"), "hash", "-o", f"{tmp_path}/p.html"]) == 1
    assert "have been made anew" in capsys.readouterr().err
    assert not (tmp_path / "p.html").exists()


@pytest.mark.parametrize(
    ("run", "options", "message"),
    [
        ("results", ["hash"], "holds no finished run"),
        ("results/tiny", ["hsah"], "its heuristic may be .*hash, .*not 'hsah'"),
        ("results/tiny", ["llvm", "--reference", "O0"], "its reference may be none, not 'O0'"),
        ("results/tiny", ["hash", "--function", "nowhere"], "none of the cell's"),
    ],
)
def test_a_cell_that_is_not_there_is_named(whole, capsys, run, options, message):
    assert main(["worst", str(whole / run), *options]) == 1
    assert re.search(message, capsys.readouterr().err)
