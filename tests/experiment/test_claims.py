"""Verdicts and intervals, on made-up results whose right outcome is known."""

import re

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from hotorder.core import metrics
from hotorder.experiment.csv_files import read_csv, write_csv
from hotorder.report import claims
from hotorder.report.claims import (
    BETTER,
    MACHINE,
    NOT_JUDGED,
    NOT_REPRODUCED,
    REPRODUCED,
    RERUN_DIFFERS,
)
from hotorder.report.claims.cells import SCORED, ThesisCells
from hotorder.report.claims.thesis import Footing
from hotorder.report.intervals import difference
from hotorder.report.results import AS_PUBLISHED, Results
from support import ROOT

PUBLISHED = ROOT / "config/published"
BLOCKS = 6


def as_rerun():
    """The files of a run in which each program scores as the rerun does, in the published time.

    The text's projectors score 2 more. A program has one scored row in each cell.
    """
    cells, times, programs = (
        read_csv(PUBLISHED / f"{name}.csv") for name in ("accuracy", "timing", "programs")
    )
    cells[["population", "inputs"]] = cells["source"].map(SCORED).tolist()
    cells = cells.assign(
        thesis=cells["artifact_rerun"],
        ties_free=cells["rerun_ties_free"],
        rows=1,
        functions=cells["rerun_functions"] / len(programs),
    )
    described = cells[cells["heuristic"].isin(AS_PUBLISHED)].eval("thesis = thesis + 2")
    cells = pd.concat([cells.replace({"heuristic": AS_PUBLISHED}), described])
    names = programs[["program"]].assign(family=programs["program"])
    timing = times.merge(programs, how="cross").assign(read_s=0)
    share = timing["hash"].where(timing["heuristic"] == "hash", timing["histogram"])
    share /= share.groupby([timing[key] for key in times]).transform("sum")
    timing = timing.replace({"heuristic": AS_PUBLISHED})
    return {
        "sums": cells.merge(names, how="cross"),
        "timing": timing.assign(estimate_s=timing["published"] * share),
        "sizes": programs.assign(level="O3"),
        "programs": names.assign(status="ok"),
    }


def shifted(cell, points):
    files = as_rerun()
    files["sums"].loc[files["sums"].eval(cell), "thesis"] += points
    return files


def rows_of(sums):
    """Each row is of the one table that it was made from, as far as the flags can say so."""
    rows = sums.assign(function=sums["program"], blocks=BLOCKS, training=sums["inputs"] == "same")
    rows["function"] = rows["function"].replace("automotive_susan_c", "get_image")
    return rows.assign(**{name: rows["population"] == name for name in ("paired", "answered")})


@pytest.fixture
def judge(tmp_path):
    """Gives the row of one claim, or the whole table if none is named."""

    def judge(files, *name, model="recorded", replayed=True):
        inputs = {f"published_{path.stem}": path for path in PUBLISHED.glob("*.csv")}
        for kind, frame in files.items():
            inputs[kind] = tmp_path / f"{kind}.csv"
            write_csv(frame, inputs[kind])
        rows = rows_of(files["sums"])
        for program, part in (rows[rows["source"] == name[0]] if name else rows).groupby("program"):
            part.to_parquet(tmp_path / f"{program}.parquet")
        results, row_files = Results("cbench", inputs, model), [*tmp_path.glob("*.parquet")]
        if name:
            claim = next(claim for claim in claims.claims() if claim[:2] == name)
            return claims.judge(claim, ThesisCells(results, row_files), [])
        return claims.table(results, row_files, replayed).frame.set_index(["source", "claim"])

    return judge


def test_the_verdicts_on_the_authors_own_rerun(judge):
    table = judge(as_rerun())
    having = {verdict: set(rows.index) for verdict, rows in table.groupby("verdict")}
    assert having[NOT_REPRODUCED] == {
        ("Table 5.4", "Hash beats GPT-4o"),  # from O3 to O0 it has 63.74 against 70.44
        ("Table 5.6", "Histogram takes about 100 times as long as llvm"),  # 23.726 s and 1.531 s
    }
    assert table.loc[list(having[NOT_REPRODUCED]), "cause"].str.contains("own figures").all()
    assert having[RERUN_DIFFERS] == {
        ("Table 5.1", "Each cell rests on 168 functions"),
        ("Table 5.2", "Each cell rests on 168 functions"),
        ("Table 5.2", "The cells of hash-artifact"),  # 89.90 from O0 to O0 is 94.83 in the rerun
        ("Table 5.2", "Histogram beats Hash within a level"),
        ("Table 5.3", "The cells of GPT-4o"),  # 71.25 at O3 is 69.67
    }
    assert {text for _, text in having[BETTER]} == {"The cells of hash", "The cells of histogram"}
    assert len(having[BETTER]) == 6
    assert all(re.search("seconds|minute", text) for _, text in having[MACHINE])
    assert claims.tally(table) == (
        "29 reproduced, 6 better than published, 5 printed value differs from the authors' own "
        "rerun, 7 depends on the machine, 2 not reproduced"
    )


def test_whatever_can_be_reproduced_is_bounded_on_both_sides():
    for claim in claims.claims():
        if claim.footing is Footing.LIKE_FOR_LIKE:
            far = claim.check.margin(pd.Series([-1e9, 1e9]), pd.Series([50, 50]))
            assert (far < 0).all(), claim.text


@pytest.mark.parametrize(
    ("heuristic", "shift", "verdict"),
    [
        ("histogram-artifact", 2.7, REPRODUCED),  # the rerun is 0.18 above the published cell
        ("histogram-artifact", 2.9, NOT_REPRODUCED),
        ("histogram-artifact", -3.3, NOT_REPRODUCED),
        ("hash-artifact", 2.9, RERUN_DIFFERS),
        ("hash-artifact", 3.1, NOT_REPRODUCED),
        ("histogram", -2.6, BETTER),
        ("histogram", -2.8, NOT_REPRODUCED),
    ],
)
def test_one_cell_past_its_tolerance_decides(judge, heuristic, shift, verdict):
    files = shifted(f"heuristic == '{heuristic}' and reference == 'O1' and target == 'O2'", shift)
    assert judge(files, "Table 5.2", f"The cells of {heuristic}")["verdict"] == verdict


def test_another_method_that_scores_the_same_reproduces_nothing(judge):
    files = shifted("heuristic == 'histogram'", -2)
    assert judge(files, "Table 5.2", "The cells of histogram")["verdict"] == NOT_JUDGED


def test_a_lead_is_that_of_the_artifacts_projectors_with_the_texts_as_a_remark(judge):
    files = shifted("heuristic == 'histogram' and reference == 'O0'", 5)
    row = judge(files, "Table 5.2", "llvm beats Histogram to and from O0")
    assert (row["verdict"], row["holds in"]) == (REPRODUCED, "6 of 6")
    assert row["remark"] == "by the text's projectors it holds in 3 of 6"
    assert row["low"] == row["high"] == pytest.approx(row["rerun"])


def test_a_gap_is_split_into_ties_unscored_functions_and_the_rest(judge):
    files = shifted("heuristic == 'llvm' and target == 'O0'", 0.5)
    sums = files["sums"]
    sums["ties_free"] += 0.2
    sums.loc[sums.eval("program == 'automotive_susan_c' and target == 'O0'"), "thesis"] += 1.7
    row = judge(files, "Table 5.1", "llvm never passes 80")
    assert row["verdict"] == NOT_REPRODUCED
    assert re.findall(r"[+-]\d\.\d+", row["cause"]) == ["+0.60", "+0.30", "+0.10", "+0.20"]


def test_the_deviation_of_random_is_that_of_real_shuffles(judge):
    row = judge(shifted("heuristic == 'random'", 5), "Table 5.1", "random scores about 50")
    shuffles = np.random.default_rng(0).random((17 * 2000, BLOCKS))
    scores = metrics.score("abcdef", [range(BLOCKS)], shuffles)[:, 0, 0].reshape(17, -1)
    stated = float(re.search(r"deviation of ([\d.]+),", row["cause"])[1])
    assert stated == pytest.approx(scores.mean(axis=0).std(), rel=0.05)


def test_time_that_goes_into_reading_is_shown_as_a_cause(judge):
    files = as_rerun()
    timing = files["timing"]
    timing["read_s"] = timing["estimate_s"].where(timing["heuristic"] == "llvm", 0) * 99
    row = judge(files, "Table 5.6", "Hash takes about 10 times as long as llvm")
    assert row["verdict"] == NOT_REPRODUCED
    assert row["cause"].endswith(f"{row['published']:.2f} without it")


def test_what_was_not_run_is_not_judged(judge):
    files = as_rerun()
    files["sums"] = files["sums"].query("target != 'gvn' and population != 'answered'")
    table = judge(files, model="", replayed=False)
    unjudged = table.query("verdict == 'not judged'")
    assert len(unjudged) == len(table.loc[["Table 5.3", "Table 5.4", "Figure 5.1"]])
    assert set(table.loc["Table 5.3", "remark"]) == {"no model was run"}
    assert table.loc["Table 5.3", "ours"].isna().all()
    assert "34 of 35" in table.loc[("Figure 5.1", "The cells of hash"), "remark"]


def test_another_model_cannot_judge_gpt_4o(judge):
    table = judge(as_rerun(), model="mine", replayed=False)
    assert set(table.loc["Table 5.4", "verdict"]) == {NOT_JUDGED}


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
