"""What stages do once for several heuristics or inputs gives what each would get alone."""

import time

import numpy as np
import pytest

from hotorder.core.method import Method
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


def test_blocks_are_matched_once_and_both_projectors_pay_for_it(words, monkeypatch):
    matched = []

    def slow_match(old, new):
        matched.append(new.name)
        end = time.process_time() + 0.01
        while time.process_time() < end:
            pass
        return hash_match.match(old, new)

    def load(method):
        transfer = getattr(hash_projector, method.address.partition(":")[2]).args[1]
        return lambda *modules: project_by(slow_match, transfer, *modules)

    monkeypatch.setattr(Method, "load", load)
    methods = {name: PROJECTORS[name] for name in ("hash", "hash-unrepaired")}
    found = estimate(methods, CELLS[2:], *words)
    assert matched and len(matched) == len(set(matched))
    (_, read, seconds), (_, same_read, fewer) = (found[name][CELLS[2]] for name in methods)
    assert read == same_read and seconds > fewer >= 0.01 * len(matched)


def test_shares_of_the_inputs_add_up_and_o0_runs_twice_for_each(words, tmp_path, monkeypatch):
    (builds, whole), ran, run_once = words, [], profile.run_once

    def noted(builds, build, run, *rest, **options):
        ran.append((build, run.number))
        return run_once(builds, build, run, *rest, **options)

    monkeypatch.setattr(profile, "run_once", noted)
    shares = [tmp_path / "0", tmp_path / "1"]
    for first, share in enumerate(shares):
        profile.profile_share(SUITE, "words", builds.folder, LIMITS, slice(first, None, 2), share)
    profile.profile_levels(SUITE, "words", builds.folder, LIMITS, tmp_path / "counts", shares)
    assert ran.count(("O0", 2)) == ran.count(("O0", 3)) == 2
    joined = Counts.load(tmp_path / "counts")
    assert (joined.inputs, joined.expected) == (whole.inputs, whole.expected)
    assert all((joined.counters(level) == whole.counters(level)).all() for level in whole.digests)
