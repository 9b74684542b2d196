"""The README and docs/ against results/reference/ and the files that they name."""

import re

import pytest

from hotorder.experiment.record import read_record
from quoted_figures import agrees, places
from support import ROOT

PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))]
NO_FIGURES = re.compile(
    r"""(?msx) ^\ *```.*?^\ *``` | `[^`\n]*` | \]\([^)]*\)
    | (?:[Ss]ections?|Tables?|Figures?|Definition|Example|Lemma)(?:,?\s(?:and\s)?\d\.\d+(?:'s)?)+
    | ^\|\ \d\.\d\ \|
    | (?:Python|release|libdeflate|Apache-|Slurm|version)\s?[\d.]+(?:\ to\ [\d.]+)?
    | \d+\.\d+\.\d+"""
)
"""Code, links, the thesis's numbering and versions."""
NOT_OF_THE_REFERENCE = {
    "docs/claims.md": "0.5 0.55 0.6 0.8 1.1 1.5 1.6 5.2 5.5",
    "docs/metrics.md": "77.09 77.79",
    "docs/model-card.md": "1.9",
    "docs/perf.md": "0.25",
    "docs/prediction.md": "0.16 0.2 0.20 0.22 0.28 0.38 0.45 0.48 0.55 0.60 0.62 0.75 0.8 0.88",
    "docs/protocol.md": "0.03",
    "docs/provenance.md": "0.02 0.03 0.05 0.2 0.3 1.98",
    "docs/speed.md": "3.4 6.3 8.2",
}
"""Constants, published values, examples, and diagnoses that a page gives with their own method."""


def test_the_reference_runs_are_of_one_state_of_the_code():
    folders = [path for path in (ROOT / "results/reference").iterdir() if path.is_dir()]
    assert len({read_record(folder)["code_sha256"] for folder in folders}) == 1 < len(folders)


@pytest.mark.parametrize("page", PAGES)
def test_each_quoted_figure_is_that_of_the_reference_run(page):
    text = (ROOT / page).read_text()
    quoted = [(text[start:end], value) for (start, end), value in places(page)]
    assert [each for each in quoted if not agrees(*each)] == []


@pytest.mark.parametrize("page", PAGES)
def test_no_figure_with_a_decimal_point_goes_unchecked(page):
    text, starts = (ROOT / page).read_text(), {end for (_, end), _ in places(page)}
    text = NO_FIGURES.sub(lambda match: " " * len(match[0]), text)
    others = [m[0] for m in re.finditer(r"\d+\.\d+", text) if m.end() not in starts]
    assert set(others) == set(NOT_OF_THE_REFERENCE.get(page, "").split())


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_to_a_file_and_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text()):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
        assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
