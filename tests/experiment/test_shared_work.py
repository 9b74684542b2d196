"""What stages do once for several heuristics or inputs gives what each would get alone."""

import time

import numpy as np
import pytest

from hotorder.core.method import Method
from hotorder.core.sharing import Ledger, once
from hotorder.experiment import measuring
from hotorder.experiment.artifacts import Builds, Cell, Counts
from hotorder.experiment.settings import reading_groups
from hotorder.experiment.stages import profile
from hotorder.experiment.stages.estimate import estimate
from hotorder.match import hash as hash_match
from hotorder.project import PROJECTORS
from hotorder.project import hash as hash_projector
from hotorder.project.template import project_by
from support import ROOT

CELLS = [Cell("O0", "O3"), Cell("O3", "O0"), Cell("O1", "O1")]
SUITE, LIMITS = str(ROOT / "config/suites/tiny.yaml"), {"seconds": 10, "megabytes": 500}


@pytest.fixture
def words(whole):
    work = whole / "results/tiny/work"
    return Builds.load(work / "builds/levels/words"), Counts.load(work / "counts/levels/words")


@pytest.mark.parametrize("group", ["hash", "histogram", "provenance"])
def test_a_group_gives_each_projectors_own_estimates(words, group):
    methods = {name: PROJECTORS[name] for name in reading_groups()[group]}
    together = estimate(methods, CELLS, *words)
    assert len(together) > 1
    for name, method in methods.items():
        for cell, (alone, *_) in estimate({name: method}, CELLS, *words)[name].items():
            np.testing.assert_array_equal(together[name][cell][0], alone)


def test_blocks_are_matched_once_and_each_projector_and_cell_pays_for_it(words, monkeypatch):
    matched, clock = [], [0.0]

    def slow_match(old, new):
        matched.append((old, new))
        clock[0] += 1
        return hash_match.match(old, new)

    def load(method):
        transfer = getattr(hash_projector, method.address.partition(":")[2]).args[1]
        return lambda *modules: project_by(slow_match, transfer, *modules)

    def charged(names, cells):
        found = estimate({name: PROJECTORS[name] for name in names}, cells, *words)
        return {(name, cell): round(found[name][cell][2]) for name in names for cell in cells}

    monkeypatch.setattr(Method, "load", load)
    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    cells = [Cell("O2", "O2"), Cell("O2", "O3"), Cell("O0", "O3")]
    together = charged(["hash", "hash-unrepaired"], cells)
    assert len(matched) == len(set(matched)) and all(together.values())
    for (name, cell), seconds in together.items():
        assert charged([name], [cell]) == {(name, cell): seconds}


def test_the_ledger_keeps_no_target_that_is_done(words, monkeypatch):
    """Or its memory would grow with each of the 35 passes."""
    ledger = Ledger()
    monkeypatch.setattr("hotorder.experiment.stages.estimate.Ledger", lambda: ledger)
    estimate({"hash": PROJECTORS["hash"]}, [Cell("O0", "O0"), Cell("O0", "O3")], *words)
    pairs = [given for *_, given in ledger.results[hash_match.match].values()]
    assert pairs and all(old is new for old, new in pairs)


def test_work_within_shared_work_is_charged_once(monkeypatch):
    clock = [0.0]

    def inner(_):
        clock[0] += 1

    def outer(_):
        clock[0] += 10
        once(inner, clock)

    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    with (ledger := Ledger()).open():
        for work in (inner, outer, outer):
            once(work, clock)
    assert (clock[0], clock[0] + ledger.saved) == (11, 1 + 11 + 11)


def test_shares_of_the_inputs_add_up_and_o0_runs_twice_for_each(words, tmp_path, monkeypatch):
    (builds, whole), ran, run_once = words, [], measuring.run_once

    def noted(builds, build, run, *rest, **options):
        ran.append((build, run.number))
        return run_once(builds, build, run, *rest, **options)

    monkeypatch.setattr(measuring, "run_once", noted)
    shares = [tmp_path / "0", tmp_path / "1"]
    for first, share in enumerate(shares):
        profile.profile_share(SUITE, "words", builds.folder, LIMITS, slice(first, None, 2), share)
    profile.profile_levels(SUITE, "words", builds.folder, LIMITS, tmp_path / "counts", shares)
    assert ran.count(("O0", 2)) == ran.count(("O0", 3)) == 2
    joined = Counts.load(tmp_path / "counts")
    assert (joined.inputs, joined.expected) == (whole.inputs, whole.expected)
    assert all((joined.counters(level) == whole.counters(level)).all() for level in whole.digests)
