"""The workflow on the tiny suite."""

import fcntl
import json
import os
import re
import signal
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

from hotorder.core.metrics import METRICS
from hotorder.experiment import locks
from hotorder.experiment.csv_files import read_csv
from hotorder.llvm.build import LEVELS
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS
from support import ROOT, snakemake

TINY = ["--config", "suite=tiny"]
TABLES = [f"rq{number}" for number in range(1, 8)] + ["claims", "differences"]


def planned(output):
    """How many jobs of each rule a run set out to do."""
    stats = output.partition("Job stats:")[2].partition("total")[0]
    return {rule: int(jobs) for rule, jobs in re.findall(r"(\w+) +(\d+)\n", stats)}


def test_the_summary_files_have_the_promised_columns(whole):
    accuracy, timing, programs = (
        read_csv(whole / f"results/tiny/{name}.csv") for name in ("accuracy", "timing", "programs")
    )
    keys = "heuristic reference target programs population inputs".split()
    assert list(accuracy) == [*keys, *"thesis ties_free distinct overlap functions far_off".split()]
    assert list(timing) == "heuristic reference target program read_s estimate_s baseline_s".split()
    assert programs.to_dict("list") == {
        "program": ["sort", "words", "life"],
        "status": ["ok"] * 3,
        "reason": [""] * 3,
        "inputs": [3] * 3,
    }
    assert not accuracy.duplicated(keys).any()
    assert set(accuracy["heuristic"]) == {*PREDICTORS, *PROJECTORS, "perfect"}
    assert set(accuracy.query("heuristic in @PREDICTORS")["reference"]) == {""}
    passes = accuracy[~accuracy["target"].isin(LEVELS)]
    assert (passes["target"].nunique(), set(passes["reference"])) == (35, {"O0"})
    assert accuracy[list(METRICS)].stack().between(0, 100).all()
    ceiling = accuracy.query("heuristic == 'perfect' and inputs == 'same'")
    assert (ceiling[list(METRICS)] == 100).all(axis=None)
    assert (accuracy["far_off"].isna() == (accuracy["reference"] == "")).all()
    assert set(ceiling["far_off"].dropna()) == {0}
    assert (timing[["read_s", "baseline_s"]] > 0).all(axis=None)


def test_a_cell_is_the_plain_mean_of_the_kept_rows(whole):
    rows = pd.concat(map(pd.read_parquet, whole.glob("results/tiny/rows/levels/*.parquet")))
    rows = rows.query("heuristic == 'hash' and reference == 'O3' and target == 'O0' and paired")
    table = read_csv(whole / "results/tiny/tables/rq2.csv")
    cells = table.query("heuristic == 'hash' and reference == 'O3'").set_index("metric")["O0"]
    cells = cells.drop("far_off")  # which is of whole runs
    counted = table.query("heuristic == 'hash' and reference == 'O3' and metric == 'thesis'")
    assert counted["O0 functions"].item() == len(rows.query("training"))
    assert cells.to_dict() == pytest.approx(rows[["thesis", "distinct"]].mean().to_dict(), abs=0.01)


def test_the_run_and_each_table_name_the_suite(whole):
    log = (whole / "log").read_text()
    assert "hotorder: the suite is tiny" in log
    assert "hotorder: LLVM is 18.1.8" in log
    assert "hotorder: done; the suite is tiny" in log
    for name in TABLES:
        path = whole / "results/tiny/tables" / name
        assert set(read_csv(path.with_suffix(".csv"))["suite"]) == {"tiny"}
        assert "(suite: tiny)" in path.with_suffix(".md").read_text()
        assert "(suite: tiny)" in path.with_suffix(".tex").read_text()
    assert (whole / "results/tiny/figures/per_pass.pdf").read_bytes().startswith(b"%PDF")
    assert (whole / "results/tiny/figures/per_pass.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_prints_a_screenful_that_ends_in_its_figures_and_logs_every_job(whole):
    printed = (whole / "log").read_text()
    assert len([line for line in printed.splitlines() if " so far" not in line]) < 20
    table = read_csv(whole / "results/tiny/tables/rq2.csv")
    rows = table.query("metric == 'distinct' and reference == 'O0' and heuristic != 'perfect'")
    ours = rows["heuristic"].str.endswith("(ours)")
    said = re.search(r"O0 to O3: .* ([\d.]+), best baseline .* ([\d.]+), over (\d+) func", printed)
    best = [rows[ours]["O3"].max(), rows[~ours]["O3"].max(), *set(rows["O3 functions"])]
    assert list(map(float, said.groups())) == pytest.approx(best, abs=0.06)
    assert re.search(r"claims: .* not judged\nLeft out: nothing", printed)
    (log,) = (path.read_text() for path in whole.glob(".snakemake/log/*"))
    assert log.count("Finished jobid") == sum(planned(log).values()) > 50


def test_no_claim_is_judged_on_another_suite(whole):
    assert set(read_csv(whole / "results/tiny/tables/claims.csv")["verdict"]) == {"not judged"}


def test_the_record_names_the_tools_and_the_checksums_hold(whole):
    folder = whole / "results/tiny"
    record = json.loads((folder / "record.json").read_text())
    assert record["llvm"] in subprocess.check_output(["clang", "--version"], text=True)
    assert record["packages"]["pandas"] == pd.__version__
    assert list(record["programs"]) == ["sort", "words", "life"]
    assert str(ROOT) not in str(record)
    checked = subprocess.check_output(["sha256sum", "--check", "SHA256SUMS"], cwd=folder, text=True)
    assert {"accuracy.csv: OK", "tables/rq7.tex: OK"} <= set(checked.splitlines())


@pytest.mark.parametrize("name", ["results", "one_function"])
def test_a_notebook_is_kept_bare_and_runs_to_pictures(whole, name):
    def outputs(folder):
        cells = nbformat.read(folder / f"notebooks/{name}.ipynb", as_version=4).cells
        return [output for cell in cells for output in cell.get("outputs", [])]

    assert not outputs(ROOT)
    kinds = [kind for output in outputs(whole / "results/tiny") for kind in output.get("data", [])]
    assert sum(kind.startswith("image/") for kind in kinds) >= 2


def test_the_report_has_a_caption_for_each_table_and_figure(finished):
    snakemake(finished, "--report", "report.html")  # of the last run, whose suite is no default
    page = (finished / "report.html").read_text()
    captions = [f"RQ{number}, the" for number in range(1, 8)]
    for caption in [*captions, "most damaging pass", "Each claim", "bootstrap"]:
        assert caption in page
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    names = set(re.findall(r'(?:table|figure)_files\(\s*"\{?(\w+)', rules))
    assert names <= {path.stem for path in ROOT.glob("workflow/report/*.rst")}


def test_kicking_the_tires_needs_no_download_and_touches_each_stage(whole, tmp_path):
    plan = planned(snakemake(tmp_path, "--dry-run", "kick_the_tires").stdout)
    (log,) = whole.glob(".snakemake/log/*")
    stages = set(planned(log.read_text()))
    assert {"build_levels", "estimate_hash", "table"} <= stages
    assert stages - set(plan) == {"all_tables", "figure_per_pass", "notebooks"}
    assert not [rule for rule in plan if rule.startswith("fetch")]


def test_a_second_run_has_nothing_to_do_even_in_a_moved_folder(finished):
    output = snakemake(finished, "all_tables", "figure_per_pass", *TINY).stdout
    assert "Nothing to be done" in output


@pytest.mark.slow
def test_editing_a_heuristic_reruns_that_one_and_no_build_or_profile(tree):
    arguments = ["results/tiny/accuracy.csv", *TINY, "programs=[words]", "passes=[gvn]"]
    arguments += ["heuristics=[random, hash]"]
    snakemake(tree, *arguments, root=tree)
    source = tree / "scripts/hotorder/predict/random.py"
    source.write_text(source.read_text() + "\n1 / 0\n")
    plan = planned(snakemake(tree, "--dry-run", *arguments, root=tree).stdout)
    assert plan == {"estimate_random": 1, "score": 1, "summarize": 1}

    # A fault of ours is never taken for a fault of the program.
    failed = snakemake(tree, *arguments, root=tree, check=False)
    assert failed.returncode
    assert "ZeroDivisionError" in failed.stdout
    assert re.search(
        r"Error in rule estimate_random:(\n    .*)+\n    log: results/tiny/logs/", failed.stdout
    )


@pytest.mark.parametrize("module", ["llvm/build.py", "experiment/runs.py"])
def test_a_fault_in_building_or_profiling_fails_the_run(tree, module):
    source = tree / "scripts/hotorder" / module
    source.write_text(source.read_text() + "\ntempfile = None\n")
    failed = snakemake(tree, "results/tiny/work/counts/levels/words", *TINY, root=tree, check=False)
    assert failed.returncode
    assert "AttributeError" in failed.stdout
    assert not (tree / "results/tiny/work/counts/levels/words").exists()


@pytest.mark.slow
def test_a_run_that_is_killed_again_and_again_elsewhere_gives_the_same_bytes(whole, tmp_path):
    folder = tmp_path / "another folder"
    folder.mkdir()
    sums = "results/tiny/work/sums/levels/words.csv"
    arguments = [sums, *TINY]
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", *arguments]
    seed = {"PYTHONHASHSEED": "2"}

    # Killing Snakemake alone leaves its jobs running beside the next run.
    for kill, written in [(os.kill, "builds/levels/*/*.bc"), (os.killpg, "counts/levels/*/*.npz")]:
        with subprocess.Popen(
            command, cwd=folder, env=os.environ | seed, start_new_session=True
        ) as run:
            while not any(folder.glob(f"results/tiny/work/{written}")):
                with pytest.raises(subprocess.TimeoutExpired):
                    run.wait(0.02)
            kill(run.pid, signal.SIGKILL)
    snakemake(folder, *arguments, env=seed)

    for name in (sums, "results/tiny/rows/levels/words.parquet"):
        assert (folder / name).read_bytes() == (whole / name).read_bytes()


def test_the_tables_are_the_same_bytes_under_another_hash_seed(whole, finished):
    tables = [f"results/tiny/tables/rq2.{form}" for form in ("csv", "md", "tex")]
    again, seed = ["--verbose", "--forcerun", "summarize", *TINY], {"PYTHONHASHSEED": "2"}
    plan = planned(snakemake(finished, *tables, *again, env=seed).stdout)
    assert plan.keys() == {"summarize", "table"}
    for name in ("results/tiny/accuracy.csv", *tables):
        assert (finished / name).read_bytes() == (whole / name).read_bytes()


def test_a_second_run_in_the_same_folder_is_refused(tmp_path):
    (tmp_path / locks.RUN).parent.mkdir()
    with (tmp_path / locks.RUN).open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        refused = snakemake(tmp_path, *TINY, check=False)
    assert refused.returncode
    assert "another run is at work in this folder" in refused.stdout
    assert not list(tmp_path.glob("results/tiny/work/builds/*/*"))
