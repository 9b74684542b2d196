"""What a run says at its end: its main figures, the verdicts, and what it left out."""

from collections.abc import Collection, Iterator
from pathlib import Path
from textwrap import shorten

import pandas as pd

from hotorder.experiment.csv_files import read_csv
from hotorder.report import claims
from hotorder.report.results import METHODS, Results, label

CELLS = {"Prediction at O3": "", "Projection from O0 to O3": "O0"}
"""Each headline, with its reference."""
MOST_LISTED = 5
WIDTH = 160


def headlines(suite: str, folder: Path, made: Collection[Path], published: Path) -> list[str]:
    """Of the files in `folder` only those in `made` are read, as others may be out of date.

    `published` is the list of the thesis's programs.
    """
    files = {path.stem: path for path in made if path.suffix == ".csv" and path.parent == folder}
    results = Results(suite, files | {"published_programs": published})
    lines = [*_accuracy(results)] if "accuracy" in files else []
    if (verdicts := folder / "tables/claims.csv") in made:
        lines += [f"The thesis's claims: {claims.tally(read_csv(verdicts))}"]
    if "programs" in files:
        lines += [*_left_out(results.read("programs")), *_passes(results.read("passes"))]
    return lines


def _accuracy(results: Results) -> Iterator[str]:
    """For each set of programs that is not the one before it again."""
    rows = results.read("accuracy")
    rows = rows.query("target == 'O3' and population == 'paired' and inputs == 'all'")
    rows = rows[rows["heuristic"].isin(METHODS)].dropna(subset="distinct")
    scored = results.in_sets(results.read("programs").query("status == 'ok'"))
    for name, size in scored.groupby("programs", sort=False).size().drop_duplicates().items():
        yield f"Accuracy in percent (`distinct`, chance is 50), programs: {name} ({size})"
        for title, reference in CELLS.items():
            cell = rows[(rows["programs"] == name) & (rows["reference"] == reference)]
            if len(cell):
                yield f"  {title}: {_best(cell)}, over {cell['functions'].min():,} functions"


def _best(cell: pd.DataFrame) -> str:
    """Our best heuristic, and the best of the others."""
    ranked = cell.sort_values(["distinct", "heuristic"], ascending=[False, True])
    ranked = ranked.assign(ours=[METHODS[name].ours for name in ranked["heuristic"]])
    best = ranked.drop_duplicates("ours").sort_values("ours", ascending=False)
    return ", ".join(
        f"{label(name) if ours else f'best baseline {name}'} {value:.1f}"
        for name, ours, value in best[["heuristic", "ours", "distinct"]].to_numpy()
    )


def _left_out(programs: pd.DataFrame) -> Iterator[str]:
    """The excluded programs first, and then those with a note, such as of a lost input."""
    noted = programs[programs["reason"] != ""].sort_values("status", kind="stable")
    if noted.empty:
        yield "Left out: nothing"
        return
    excluded = (noted["status"] != "ok").sum()
    yield (
        f"Left out: {excluded} of {len(programs)} programs. Others with a note, such as of an "
        f"input left out: {len(noted) - excluded}"
    )
    for program, reason in noted[["program", "reason"]].to_numpy()[:MOST_LISTED]:
        yield f"  {shorten(f'{program}: {reason}', WIDTH, placeholder=' ...')}"
    if len(noted) > MOST_LISTED:
        yield f"  and {len(noted) - MOST_LISTED} more, in programs.csv"


def _passes(passes: pd.DataFrame) -> Iterator[str]:
    effects = passes.groupby("pass", sort=False)["effect"].agg(set)
    for title, names in {
        "Passes that failed": [name for name, seen in effects.items() if "failed" in seen],
        "Passes that changed nothing": [n for n, seen in effects.items() if seen == {"unchanged"}],
    }.items():
        if names:
            listed = shorten(
                ", ".join(map(str, names)), WIDTH // 3, placeholder=" ...", break_on_hyphens=False
            )
            yield f"{title}: {len(names)} of {len(effects)} ({listed}); see passes.csv"
