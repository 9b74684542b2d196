import numpy as np
import pandas as pd
import pytest

from hotorder.core.errors import HotorderError
from hotorder.experiment.studies.stale_speed import BASELINES, PROFILES
from hotorder.report.gains import summarize


def runs(library, seconds):
    """The machine's speed drifts from round to round, far more than the builds differ."""
    generator = np.random.default_rng(1)
    rows = [
        (library, profile, number, own * drift * generator.lognormal(0, 0.01), 1000 * own)
        for number, drift in enumerate(generator.uniform(1, 3, 30))
        for profile, own in zip(PROFILES, seconds, strict=True)
    ]
    return pd.DataFrame(rows, columns=["library", "profile", "round", "seconds", "bytes"])


def test_known_gains_are_found_through_drift_and_none_is_made_up():
    both = pd.concat([runs("a", [1, 1, 1.1, 0.85, 0.8, 0.8]), runs("flat", [1] * 6)])
    table = summarize(both, BASELINES).set_index(["library", "profile"])
    refreshed = table.loc["a", "refreshed"]
    assert 14 < refreshed["saved low"] < refreshed["saved"] < refreshed["saved high"] < 16
    assert 70 < refreshed["won back low"] < refreshed["won back high"] < 80
    assert refreshed["size"] == pytest.approx(85)
    assert list(table.loc["a", "verdict"])[1:4] == ["within noise", "slower", "faster"]
    assert table.loc["flat", "won back"].isna().all()
    assert table.loc[("all", "fresh"), "saved"] == pytest.approx(100 * (1 - 0.8**0.5), abs=0.5)


def test_the_median_is_of_the_libraries_whose_fresh_profile_gains():
    shares = {"a": 0.95, "b": 0.85, "c": 0.7}
    libraries = [runs(name, [1, 1, 1, seconds, 0.8, 0.8]) for name, seconds in shares.items()]
    table = summarize(pd.concat([*libraries, runs("flat", [1] * 6)]), BASELINES)
    row = table.set_index(["library", "profile"]).loc["median", "refreshed"]
    assert row["won back"] == pytest.approx(75, abs=3)


def test_a_round_with_a_run_of_no_user_time_is_left_out():
    timed = runs("a", [1, 1, 1.1, 0.85, 0.8, 0.8])
    timed.loc[(timed["round"] == 7) & (timed["profile"] == "refreshed"), "seconds"] = 0
    without = timed[timed["round"] != 7]
    pd.testing.assert_frame_equal(summarize(timed, BASELINES), summarize(without, BASELINES))


def test_runs_that_are_all_too_short_to_time_are_refused():
    with pytest.raises(HotorderError, match="runs of a are too short"):
        summarize(runs("a", [1] * 6).assign(seconds=0.0), BASELINES)
