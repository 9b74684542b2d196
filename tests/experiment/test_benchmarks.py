"""The benchmarks on real programs give a row for all that they promise. No time is judged."""

import re

import pandas as pd
import pytest

from hotorder.experiment.artifacts import Builds
from hotorder.experiment.studies import command_times, counting_cost
from hotorder.experiment.suites import open_suite
from hotorder.predict import SHIPPED_MODEL
from hotorder.report import speed
from support import ROOT

TINY = open_suite(ROOT / "config/suites/tiny.yaml")


def with_zlib(program, folder):
    """As cBench's consumer_mad, whose zlib.h may be in the environment alone."""
    recipe = TINY.recipe(program, folder)
    return recipe._replace(commands=[c.with_flags("-include", "zlib.h") for c in recipe.commands])


@pytest.mark.slow
def test_each_command_that_works_on_a_program_is_timed(tmp_path):
    rows = command_times.measure(with_zlib("life", tmp_path), TINY.runs("life")[0], SHIPPED_MODEL)
    table = speed.commands(rows.assign(program="life")).frame
    documented = set(re.findall(r"(?m)^hotorder (\w+)", (ROOT / "docs/commands.md").read_text()))
    assert {job.split()[0] for job in table["job"]} == documented - {"workflow", "worst"}
    assert (table[["api s", "command s", "ratio"]] > 0).all(axis=None)


def test_counting_is_timed_beside_a_plain_build_and_clangs(whole, tmp_path):
    builds = Builds.load(whole / "results/tiny/work/builds/levels/sort")
    row = counting_cost.measure(with_zlib("sort", tmp_path), TINY.runs("sort")[0], builds)
    rows = [row | {"program": "sort"}, row | {"program": "slow", "hotorder": 4 * row["hotorder"]}]
    table = speed.counting(pd.DataFrame(rows)).frame.set_index("program")
    assert list(table) == ["-fprofile-generate", "hotorder", "plain ms"]
    assert round(table.loc["geometric mean", "hotorder"] / (row["hotorder"] / row["plain"]), 6) == 2
