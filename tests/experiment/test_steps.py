"""The table that goes from the artifact's projectors to ours."""

import pytest

from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.csv_files import read_csv
from hotorder.experiment.studies.steps import score_steps
from hotorder.report import steps
from hotorder.report.results import Results
from support import ROOT


@pytest.mark.parametrize("projector", ["hash", "histogram"])
def test_the_steps_lead_from_the_artifacts_heuristic_to_ours(whole, projector):
    table = read_csv(whole / "results/tiny/tables/steps.csv").query("projector == @projector")
    cell = "reference == 'O0' and target == 'O3' and population == 'paired' and inputs == 'all'"
    accuracy = read_csv(whole / "results/tiny/accuracy.csv").query(cell).set_index("heuristic")
    columns = ["thesis", "distinct", "functions"]
    ends = [f"{projector}-artifact", f"{projector}-unrepaired", projector]
    first, unrepaired, last = expected = accuracy.loc[ends, columns].to_numpy()
    assert table[columns].to_numpy()[[0, -2, -1]] == pytest.approx(expected, abs=0.01)
    share = 100 * (last[0] - unrepaired[0]) / (last[0] - first[0])
    assert table["share of thesis"].iloc[-1] == pytest.approx(share, abs=0.05)
    assert table["share of thesis"].sum() == pytest.approx(100, abs=0.05)


def test_the_differences_leave_the_unrepaired_rows_to_the_steps(whole):
    shown = set(read_csv(whole / "results/tiny/tables/differences.csv")["heuristic"])
    assert {"hash", "hash-artifact", "histogram-artifact", "wu-larus"} <= shown
    assert not [name for name in shown if "unrepaired" in name]


@pytest.mark.parametrize(
    ("selected", "shown"),
    [(["provenance"], []), (["hash-artifact"], ["hash"]), (["histogram"], ["histogram"])],
)
def test_only_selected_projectors_have_steps(whole, selected, shown):
    work = whole / "results/tiny/work"
    builds, counts = (
        Builds.load(work / "builds/levels/sort"),
        Counts.load(work / "counts/levels/sort"),
    )
    rows = score_steps(builds, counts, selected).assign(program="security_sha")
    published = {f"published_{path.stem}": path for path in ROOT.glob("config/published/*.csv")}
    frame = steps.table(Results("cbench", published), rows).frame
    assert list(dict.fromkeys(frame.get("projector", []))) == shown
    beside = frame.dropna(subset="thesis published").to_dict("records") if shown else []
    assert [(row["programs"], row["step"], row["thesis published"]) for row in beside] == [
        ("thesis17", "artifact", {"hash": 63.95, "histogram": 72.52}[name]) for name in shown
    ]
