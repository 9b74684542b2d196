"""The generator, its edits and its shrinker, and a sample of its programs against real runs."""

import subprocess
import sys

import pandas as pd
import pytest

from hotorder import api
from hotorder.experiment.studies.generated import seeds
from hotorder.experiment.studies.generated.edits import EDITS, edit
from hotorder.experiment.studies.generated.oracles import check_projection, check_refresh
from hotorder.experiment.studies.generated.programs import generate
from hotorder.experiment.studies.generated.shrink import shrink
from hotorder.experiment.studies.generated.syntax import FORMS, Statement, line, when
from hotorder.llvm import tools
from support import snakemake


def checksum(program, folder):
    """The exit status of a build that traps on undefined behaviour."""
    (folder / program.file_name).write_text(str(program))
    flags = ["-fsanitize=undefined", "-fno-sanitize=vptr", "-fsanitize-trap=all", "-w"]
    flags += ["-rpath", tools.library_folder()]
    tools.run("clang++" if program.cpp else "clang", *flags, program.file_name, cwd=folder)
    status = subprocess.run(folder / "a.out").returncode
    assert status >= 0
    return status


def test_a_seed_gives_the_same_sources_in_every_process():
    code = f"import {seeds.__name__} as s; print(*(p for n in range(20) for p in s.versions(n)))"
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env={"PYTHONHASHSEED": hashing})
        for hashing in "12"
    }
    assert len(outputs) == 1


def test_every_kind_of_statement_and_of_edit_occurs():
    programs = [generate(seed) for seed in range(100)]
    assert {each.kind for p in programs for _, each in p.statements()} == set(FORMS)
    for name in EDITS:
        assert any(str(edit(program, [name], 0)) != str(program) for program in programs), name


@pytest.mark.parametrize("seed", range(6))
def test_programs_are_well_defined_and_edits_keep_their_result(seed, tmp_path):
    program = generate(seed)
    assert checksum(program, tmp_path) == checksum(edit(program, list(EDITS), seed), tmp_path)


def test_shrinking_keeps_only_what_the_failure_needs(tmp_path):
    program = next(p for p in map(generate, range(100)) if str(p).count("switch") > 2)

    def fails(candidate):
        return "switch" in str(candidate)

    small = shrink(program, fails)
    assert str(small).count("switch") == 1
    assert len(small.statements()) < len(program.statements()) / 4


def test_shrinking_moves_no_continue_to_a_loop_whose_step_it_would_skip():
    inner = Statement("for", ("int i = 0", "i < 3", "i++"), ((when("i", Statement("continue")),),))
    outer = Statement("while", ("int n = 0", "n < 3", "n++"), ((inner,),))
    program = generate(0)
    program = program.replacing(program.functions[-1].body[1], outer)
    small = shrink(program, lambda each: "continue" in str(each) and "n < 3" in str(each))
    assert "i < 3" in str(small)


def test_a_crash_is_a_failure(monkeypatch):
    monkeypatch.setattr(api, "project", lambda *_: [][0])
    result = check_projection(generate(0))
    assert result.error.startswith("IndexError") and result.shortfall > 0


def test_an_edit_that_changes_the_result_is_a_failure():
    program = generate(0)
    last = program.functions[-1].body[-1]
    result = check_refresh(program, program.replacing(last, line("return 255;")))
    assert "checksums" in result.error and result.shortfall > 0


def test_the_first_seeds_are_projected_as_well_as_they_were():
    """They are not picked to pass: four of them are under 90, for the causes in docs/."""
    overlaps = sorted(seeds.score_projection(seed).overlap for seed in range(1, 13))
    assert overlaps[0] >= 80 and overlaps[4] >= 90


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_refreshed_profile_is_no_further_from_a_fresh_one_than_the_stale_one(seed):
    refresh = seeds.score_refresh(seed)
    assert refresh.refreshed >= refresh.stale


@pytest.mark.slow
def test_the_workflow_writes_a_row_for_each_seed_and_a_summary(tmp_path):
    settings = "generated={first_seed: 7, count: 2, shrink: 0}"
    snakemake(tmp_path, "generated", "--cores", 1, "--config", settings)
    rows = pd.read_csv(tmp_path / "results/generated/seeds.csv")
    assert rows["seed"].tolist() == [7, 8]
    assert rows["project_error"].isna().all() and rows["refresh_error"].isna().all()
    summary = pd.read_csv(tmp_path / "results/generated/tables/generated.csv").iloc[-1]
    assert summary["programs"] == 2
    assert summary["overlap at least 90 (%)"] == 50 * (rows["overlap"] >= 90).sum()
    assert summary["further than stale"] == (rows["refreshed"] < rows["stale"]).sum()
