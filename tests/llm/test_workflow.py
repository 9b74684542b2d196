"""RQ3 and RQ4 through Snakemake, on one tiny program."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from itertools import combinations

import pandas as pd
import pytest

from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.csv_files import read_csv
from hotorder.llvm.read import read_module
from support import ROOT, snakemake

KEY = "made-up-key-0123456789"
TABLES = [f"results/tiny/tables/rq{number}.csv" for number in (3, 4)]
CONFIG = ["suite=tiny", "programs=[sort]", "heuristics=[llvm, hash]", "passes=[gvn]"]
ARGUMENTS = [*TABLES, "--cores", "1", "--config", *CONFIG]


@pytest.fixture(scope="module")
def unasked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unasked")
    snakemake(folder, *ARGUMENTS)
    return folder


@pytest.fixture
def folder(unasked, tmp_path):
    return shutil.copytree(unasked, tmp_path / "run")


def test_without_a_model_the_tables_say_so(unasked):
    for table in TABLES:
        frame = read_csv(unasked / table)
        assert list(frame) == ["suite", "note"]
        assert frame["note"][0].startswith("No model was run")
    assert "answered" not in (unasked / "results/tiny/accuracy.csv").read_text()


def test_a_killed_run_resumes_and_pays_for_nothing_twice(folder, model):
    hanging, killed = threading.Semaphore(0), threading.Event()

    def hang_after_five(blocks):
        if len(model.requests) <= 5:
            return model.well(blocks)
        hanging.release()
        return killed.wait(600) and None

    model.behave = hang_after_five
    arguments = [*ARGUMENTS, f"llm={{endpoint: '{model.url}', model: m, concurrency: 2}}"]
    environment = os.environ | {"HOTORDER_LLM_KEY": KEY}
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", *arguments]
    with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True) as run:
        both_hang = hanging.acquire(timeout=300) and hanging.acquire(timeout=300)
        os.killpg(run.pid, signal.SIGKILL)
    killed.set()
    assert both_hang
    assert len(model.answered) >= 4

    model.behave = model.well
    output = snakemake(folder, *arguments, env=environment).stdout
    assert set(model.answered.values()) == {1}
    assert len(model.requests) == len(model.answered) + 2
    answers = read_csv(folder / "results/tiny/llm_answers.csv")
    assert set(answers["status"]) == {"valid"}
    assert len(answers) > len(model.answered)  # some levels leave a function alike
    table = read_csv(folder / TABLES[1])
    assert set(table["heuristic"]) == {"hash", "llm", "perfect"}
    assert table.query("metric == 'valid'")["O3"].tolist() == [100] * 4

    assert len(list(folder.glob("resources/llm-cache/*.json"))) == len(model.answered)
    assert model.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in output
    assert not [p for p in folder.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


def test_a_replay_compares_all_on_the_rows_with_a_valid_answer(folder):
    work = folder / "results/tiny/work"
    module = read_module(Builds.load(work / "builds/levels/sort").bitcode("O0"))
    good, bad, *others = [function for function in module.values() if len(function) > 1]
    records = [
        {
            "benchmarkInfo": {"funcName": function.name, "originalSet": ", ".join(function.blocks)},
            "bbOrderByHotness": [{"name": name} for name in ranking],
        }
        for function, ranking in ((good, good.blocks), (bad, [*bad.blocks[1:], "=1+1"]))
    ]
    path = folder / "their answers/Profile_Prediction/LLM_Reports/o0/sort.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(records))
    snakemake(folder, *ARGUMENTS, "llm={recorded: their answers}")

    answers = read_csv(folder / "results/tiny/llm_answers.csv").set_index("function")
    assert answers["status"].tolist() == ["valid", "wrong_blocks", *["unrecorded"] * len(others)]
    assert answers.loc[bad.name, ["missing", "invented"]].tolist() == ['["bb"]', '["=1+1"]']

    start = sum(map(len, list(module.values())[: list(module).index(good.name)]))
    truths = Counts.load(work / "counts/levels/sort").blocks("O0", module)
    in_order = [
        pd.Series([a > b for a, b in combinations(truth, 2) if a != b]).mean()
        for truth in truths[:, start : start + len(good)]
    ]
    rows = pd.read_parquet(folder / "results/tiny/rows/levels/sort.parquet")
    llvm = rows.query("heuristic == 'llvm' and target == 'O0' and function == @good.name")
    cells = read_csv(folder / TABLES[0]).set_index(["metric", "heuristic"])["O0"]
    assert cells["distinct", "llm"] == pytest.approx(100 * pd.Series(in_order).mean(), abs=0.01)
    assert cells["distinct", "llvm"] == pytest.approx(llvm["distinct"].mean(), abs=0.01)
    assert cells["valid", "llm"] == pytest.approx(100 / len(answers), abs=0.01)
    assert "there are none" in read_csv(folder / TABLES[1])["note"][0]
