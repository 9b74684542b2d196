"""The main tables from made-up summary files, and the three forms of any table."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from matplotlib.colors import to_hex

from hotorder.experiment.artifacts import Counts
from hotorder.experiment.csv_files import read_csv, write_csv
from hotorder.experiment.stages import summarize
from hotorder.experiment.stages.build import build_levels, build_passes
from hotorder.experiment.stages.profile import profile_levels
from hotorder.experiment.stages.profile_training import profile_training
from hotorder.report import questions
from hotorder.report.headline import headlines
from hotorder.report.per_pass import per_pass
from hotorder.report.results import Results
from hotorder.report.table import Table
from support import ROOT

PUBLISHED = {f"published_{path.stem}": path for path in ROOT.glob("config/published/*.csv")}
FORMS = {"csv": "csv", "markdown": "md", "latex": "tex", "html": "html"}
SCORES = {"hash-artifact": 60, "histogram-artifact": 70, "hash": 75, "hash-unrepaired": 65}
SCORES |= {"histogram-unrepaired": 80, "provenance": 95}
FUNCTIONS = {"O0": 175, "O3": 106, "A-mine": 99, "gvn": 170, "inline": 175}
PASSES = [
    ("gvn", "bzip2e", "changed", ""),
    ("gvn", "bzip2d", "failed", "killed by SIGSEGV"),
    *(("inline", program, "unchanged", "") for program in ("bzip2e", "bzip2d")),
    *(("gnv", program, "failed", "unknown pass") for program in ("bzip2e", "bzip2d")),
]


@pytest.fixture
def results(tmp_path):
    """A run of cBench with a level of the user's own, and with passes that did not all work."""
    cells = [
        (heuristic, "O0", target, programs, population, inputs, score, score + 1.0, functions, 5.0)
        for heuristic, score in SCORES.items()
        for target, functions in FUNCTIONS.items()
        for programs in ("thesis17", "all")
        for population in ("paired", "all")
        for inputs in (["same"] if target.islower() else ["same", "all"])
    ]
    keys = "heuristic reference target programs population inputs"
    programs = [("bzip2e", "ok", ""), ("bzip2d", "ok", "gvn crashed"), ("lame", "excluded", "no")]
    for name, rows, columns in [
        ("accuracy", cells, f"{keys} thesis distinct functions far_off"),
        ("passes", PASSES, "pass program effect reason"),
        ("programs", programs, "program status reason"),
    ]:
        write_csv(pd.DataFrame(rows, columns=columns.split()), tmp_path / f"{name}.csv")
    return Results("cbench", {path.stem: path for path in tmp_path.glob("*.csv")} | PUBLISHED)


def written(table, folder, suite="cbench"):
    files = {form: folder / f"table.{suffix}" for form, suffix in FORMS.items()}
    table.write(suite, files)
    return read_csv(files["csv"]), files["markdown"].read_text(), files["latex"].read_text()


def test_published_values_stand_beside_the_artifacts_and_each_cell_has_its_functions(
    results, tmp_path
):
    csv, markdown, latex = written(questions.table("rq2", results), tmp_path)
    rows = csv.query("programs == 'thesis17' and metric == 'thesis'").set_index("heuristic")
    assert rows["O3 published"].dropna().to_dict() == {
        "hash-artifact": 63.95,
        "histogram-artifact": 72.52,
    }
    assert "hash-unrepaired" not in rows.index  # as `hash` is there
    assert "histogram-unrepaired" in rows.index
    assert [column for column in csv if column in FUNCTIONS] == ["O0", "O3", "A-mine"]
    assert set(csv["A-mine functions"]) == {99}
    assert "| 60.00 n=106 (63.95) |" in markdown
    assert r"60.00\textsubscript{106} (63.95)" in latex


def test_a_pass_keeps_its_row_and_says_what_it_did(results, tmp_path):
    csv, *_ = written(questions.table("rq5", results), tmp_path)
    rows = csv.query("programs == 'all' and metric == 'distinct'").fillna({"why": ""})
    assert rows[["pass", "functions", "changed", "unchanged", "failed", "why"]].values.tolist() == [
        ["gnv", 0, 0, 0, 2, "unknown pass"],
        ["gvn", 170, 1, 0, 1, "killed by SIGSEGV"],
        ["inline", 175, 0, 2, 0, ""],
    ]
    left, right = per_pass(results).axes
    names = [label.get_text() for label in left.get_yticklabels()]
    assert dict(zip(names, (text.get_text() for text in right.texts), strict=True)) == {
        "gvn": "170 functions, changed 1 of 2 programs, failed on 1 of 2:\nkilled by SIGSEGV",
        "inline": "175 functions, changed nothing",
        "gnv": "0 functions, failed on 2 of 2:\nunknown pass",
    }


def test_the_figure_has_the_thesis_colours_and_its_legend_covers_nothing(results):
    figure = per_pass(results)
    figure.draw_without_rendering()
    dots = {d.get_label(): to_hex(d.get_edgecolor()[0]) for d in figure.axes[0].collections}
    blue, orange = "#0173b2", "#de8f05"
    assert (dots["histogram, published"], dots["hash, published"]) == (blue, orange)
    (legend,) = figure.legends
    assert not any(legend.get_window_extent().overlaps(a.get_tightbbox()) for a in figure.axes)


def test_a_run_ends_with_the_best_of_each_side_and_what_it_left_out(results, tmp_path):
    made = set(tmp_path.glob("*.csv"))
    said = "\n".join(headlines("cbench", tmp_path, made, PUBLISHED["published_programs"]))
    assert "provenance (ours) 96.0, best baseline histogram-unrepaired 81.0, over 106 func" in said
    assert said.count("Projection") == 1  # as `all` is `thesis17` again
    assert re.search("Left out: 1 of 3 programs.*: 1\n  lame: no\n  bzip2d: gvn crashed", said)
    assert "failed: 2 of 3 (gvn, gnv)" in said
    assert "changed nothing: 1 of 3 (inline)" in said
    assert not headlines("cbench", tmp_path, set(), PUBLISHED["published_programs"])


def test_real_passes_that_work_do_nothing_or_are_misspelt_are_told_apart(shop):
    shop.write("p.c", "int f(int n) { return n + 1; }\nint main(void) { return f(-1); }")
    suite = str(shop.write("mine.yaml", "programs: {p: {sources: [p.c], runs: [{}]}}"))
    levels, counts, builds, more = (shop.folder / name / "p" for name in "abcd")
    limits, passes = {"seconds": 60, "megabytes": 500}, ["globalopt", "inline", "gnv"]
    build_levels(suite, "p", str(shop.folder / "listing.json"), "first", levels)
    profile_levels(suite, "p", levels, limits, counts)
    build_passes(levels, counts, {name: [name] for name in passes}, builds)
    profile_training(suite, "p", builds, counts, limits, more)
    rows = summarize.passes(passes, [more])
    assert rows["effect"].tolist() == ["changed", "unchanged", "failed"]
    assert re.fullmatch("opt failed: unknown .*'gnv'", rows["reason"][2])


@pytest.mark.parametrize(("side", "other"), [("gvn", "before gvn"), ("before gvn", "gvn")])
def test_a_pass_fails_if_either_side_does_not_run(tmp_path, side, other):
    notes = ["left out: another fault at newgvn", f"left out: killed by SIGSEGV at {side}"]
    Counts(tmp_path / "p", {other: "digest"}, [1], notes).save()
    Counts(tmp_path / "excluded").save()
    rows = summarize.passes(["gvn"], [tmp_path / "p", tmp_path / "excluded"])
    assert rows.values.tolist() == [["gvn", "p", "failed", "killed by SIGSEGV"]]


AWKWARD = pd.DataFrame(
    {
        "part": ["[x] 100%", "x 100"] * 70,
        "name": [f"{'W' * 90}_{number}" for number in range(140)],
        "prose": "*a <b> & c_d \\input{e} ^ ~ $ # | \n" * 4,
        **{f"level {number}": 1234.5 for number in range(9)},
        "level 0 functions": 12345,
        "level 0 published": 99.9,
    }
)


def test_each_part_of_a_large_table_has_a_caption_and_its_own_label(tmp_path):
    *_, latex = written(Table("Large", "", AWKWARD, ["part"]), tmp_path)
    labels = re.findall(r"\\label\{(.*)\}", latex)
    assert len(set(labels)) == latex.count(r"\caption") == latex.count(r"\begin{table}") > 2
    assert latex.count("1234.50") == 9 * len(AWKWARD)


def test_the_page_for_the_report_keeps_names_as_text(tmp_path):
    frame = pd.DataFrame({"part": ["<i>"], "<u>": ["<script>"], "O0": 1.0, "O0 functions": 7})
    written(Table("Page", "`a<s>`", frame, ["part"]), tmp_path, suite="<b>")
    page = (tmp_path / "table.html").read_text()
    assert "<td>1.00 n=7" in page and "&lt;script&gt;" in page
    assert not re.findall("<(?:i|u|script|s|b)>", page)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex, so no table was compiled")
def test_tables_fit_the_page_of_a_plain_article(results, tmp_path):
    tables = [Table("Large", "a/b_c" * 8, AWKWARD, ["part"])]
    tables += [questions.table(question, results) for question in ("rq2", "rq5")]
    body = "".join(written(table, tmp_path, f"a&b_{n}")[2] for n, table in enumerate(tables))
    document = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(document)
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert not re.findall("Overfull.*|.*too large.*", done.stdout)
