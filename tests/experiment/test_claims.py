"""Verdicts and intervals, on made-up results whose right outcome is known."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from hotorder.experiment.csv_files import read_csv, write_csv
from hotorder.report import claims
from hotorder.report.intervals import difference
from hotorder.report.results import Results
from support import ROOT

PUBLISHED = ROOT / "config/published"
POPULATIONS = {"1": "all", "2": "paired", "3": "answered", "4": "answered"}


def as_published():
    """The summary files of a run in which each program scores just what the thesis says."""
    cells, times, programs = (
        read_csv(PUBLISHED / f"{name}.csv") for name in ("accuracy", "timing", "programs")
    )
    figure = cells["source"] == "Figure 5.1"
    cells = cells.assign(
        population=cells["source"].str[-1].map(POPULATIONS).mask(figure, "paired"),
        inputs=np.where(figure, "same", "all"),
        thesis=cells["published"].mask(cells["heuristic"] == "llm", cells["artifact_rerun"]),
        rows=1,
    )
    cells = pd.concat([cells, cells.assign(heuristic=cells["heuristic"] + "-unrepaired")])
    names = programs[["program"]].assign(family=programs["program"])
    timing = times.merge(programs, how="cross").assign(read_s=0)
    share = timing["hash"].where(timing["heuristic"] == "hash", timing["histogram"])
    share /= share.groupby([timing[key] for key in times]).transform("sum")
    return {
        "sums": cells.merge(names, how="cross"),
        "timing": timing.assign(estimate_s=timing["published"] * share),
        "sizes": programs.assign(level="O3"),
        "programs": names.assign(status="ok"),
    }


@pytest.fixture
def judged(tmp_path):
    def judge(files, model="recorded", replayed=True):
        inputs = {f"published_{path.stem}": path for path in PUBLISHED.glob("*.csv")}
        for name, frame in files.items():
            inputs[name] = tmp_path / f"{name}.csv"
            write_csv(frame, inputs[name])
        outputs = {form: tmp_path / form for form in ("csv", "markdown", "latex")}
        claims.table(Results("cbench", inputs, model), replayed).write("cbench", outputs)
        return read_csv(outputs["csv"]).set_index(["source", "claim"])

    return judge


def test_the_thesiss_own_figures_bear_out_all_but_three_claims(judged):
    table = judged(as_published())
    assert set(table.query("verdict != 'reproduced'").index) == {
        ("Table 5.4", "hash beats GPT-4o"),  # from O3 to O0 it has 63.74 against 70.44
        ("Table 5.4", "hash-unrepaired beats GPT-4o"),
        ("Table 5.6", "histogram takes about 100 times as long as llvm"),  # 23.726 s and 1.531 s
    }
    lead = table.loc["Table 5.2", "llvm beats histogram to and from O0"]
    assert (lead["cell"], lead["holds in"]) == ("O0 to O2", "6 of 6")
    assert lead[["published", "ours", "low", "high"]].tolist() == [round(77.09 - 73.63, 2)] * 4


@pytest.mark.parametrize(
    ("heuristic", "shift", "verdict"),
    [
        ("histogram", -0.4, "reproduced"),
        ("histogram", -0.6, "not reproduced"),
        ("histogram", 9, "reproduced"),
        ("histogram-unrepaired", 3.1, "not reproduced"),
    ],
)
def test_one_cell_past_its_tolerance_decides(judged, heuristic, shift, verdict):
    files = as_published()
    sums = files["sums"]
    cell = "heuristic == @heuristic and reference == 'O1' and target == 'O2'"
    sums.loc[sums.eval(cell), "thesis"] += shift
    row = judged(files).loc["Table 5.2", f"The cells of {heuristic}"]
    assert row["verdict"] == verdict
    assert verdict == "reproduced" or (row["cell"], row["holds in"]) == ("O1 to O2", "15 of 16")


def test_what_was_not_run_is_not_judged(judged):
    files = as_published()
    files["sums"] = files["sums"].query("target != 'gvn' and population != 'answered'")
    table = judged(files, model="", replayed=False)
    unjudged = table.query("verdict == 'not judged'")
    assert len(unjudged) == len(table.loc[["Table 5.3", "Table 5.4", "Figure 5.1"]])
    assert set(table.loc["Table 5.3", "remark"]) == {"no model was run"}
    assert table.loc["Table 5.3", "ours"].isna().all()
    assert "34 of 35" in table.loc[("Figure 5.1", "The cells of hash"), "remark"]


def test_another_model_cannot_judge_gpt_4o(judged):
    table = judged(as_published(), model="mine", replayed=False)
    assert set(table.loc["Table 5.4", "verdict"]) == {"not judged"}


def sums_of(means, rows):
    return pd.DataFrame({"family": range(len(rows)), "thesis": means * rows, "rows": rows})


@pytest.fixture
def scores():
    random = np.random.default_rng(1)
    level, rows = random.uniform(50, 90, 20), random.integers(5, 200, 20)
    return level + random.normal(2, 3, 20), level, rows


def test_the_interval_is_scipys_paired_percentile_bootstrap(scores):
    first, second, rows = scores
    found = difference(sums_of(first, rows), sums_of(second, rows), "thesis")

    def lead(a, b, weights, axis):
        return np.average(a - b, axis, weights)

    theirs = scipy.stats.bootstrap(scores, lead, paired=True, method="percentile", rng=0)
    assert found.difference == pytest.approx(lead(*scores, axis=0))
    assert (found.low, found.high) == pytest.approx(theirs.confidence_interval, abs=0.1)


def test_more_programs_of_the_same_families_give_no_more_certainty(scores):
    sides = [sums_of(means, scores[2]) for means in scores[:2]]
    thrice = [pd.concat([side] * 3).sample(frac=1, random_state=0) for side in sides]
    assert difference(*thrice, "thesis") == pytest.approx(difference(*sides, "thesis"))
    assert np.isnan(difference(*(side[:4] for side in sides), "thesis").low)
