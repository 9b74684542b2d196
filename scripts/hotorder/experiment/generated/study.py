"""The stages of the workflow's target `generated`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hotorder.experiment.generated import seeds
from hotorder.experiment.generated.edits import choose_edits
from hotorder.experiment.generated.oracles import ENOUGH, check_projection, check_refresh
from hotorder.experiment.report.table import Table
from hotorder.experiment.sheets import read_csv, write_csv

NOTE = (
    "`overlap` and `far_off` compare the projection from O0 to O3-full with a real run, over all "
    "blocks of a module. `stale` and `refreshed` are the overlap with a fresh profile after edits "
    "that change no behaviour. All four are in percent. A crash or a refusal is an error, and "
    "counts as an overlap of 0."
)


def score(first: str, last: str, rows: Path) -> None:
    """One row for each seed of a batch."""
    write_csv(pd.DataFrame(map(_row, range(int(first), int(last) + 1))), rows)


def _row(seed: int) -> dict[str, object]:
    old, new = seeds.versions(seed)
    projection, refresh = check_projection(old), check_refresh(old, new)
    return {
        "seed": seed,
        "language": "C++" if old.cpp else "C",
        "executed": projection.executed,
        "overlap": projection.overlap,
        "far_off": projection.far_off,
        "project_shortfall": max(projection.shortfall, 0),
        "project_error": projection.error,
        "edits": " ".join(choose_edits(seed)),
        "stale": refresh.stale,
        "refreshed": refresh.refreshed,
        "refresh_shortfall": max(refresh.shortfall, 0),
        "refresh_error": refresh.error,
    }


def report(
    suite: str, batches: Sequence[Path], programs: Path, csv: Path, markdown: Path, latex: Path
) -> None:
    """All rows in one file, and their summary for each language."""
    frame = pd.concat(map(read_csv, batches))
    write_csv(frame.round(3), programs)
    groups = [*frame.groupby("language"), ("all", frame)]
    summary = pd.DataFrame({"language": name, **_summary(rows)} for name, rows in groups)
    Table("Generated programs", NOTE, summary).write(suite, csv, markdown, latex)


def _summary(rows: pd.DataFrame) -> dict[str, float]:
    return {
        "programs": len(rows),
        f"overlap at least {ENOUGH} (%)": 100 * rows["overlap"].ge(ENOUGH).mean(),
        "mean overlap": rows["overlap"].mean(),
        "mean far_off": rows["far_off"].mean(),
        "project errors": rows["project_error"].count(),
        "mean stale": rows["stale"].mean(),
        "mean refreshed": rows["refreshed"].mean(),
        "further than stale": int(rows["refresh_shortfall"].gt(0).sum()),
        "refresh errors": rows["refresh_error"].count(),
    }


def shrink_projections(programs: Path, worst: int, folder: Path) -> None:
    """Save the shrunk source of each of the `worst` failures of `project`."""
    folder.mkdir(exist_ok=True)
    for seed in _worst(programs, "project_shortfall", worst):
        program = seeds.shrink_projection(seed)
        source = f"{program}// {check_projection(program)}\n"
        (folder / f"{seed}-{program.file_name}").write_text(source)


def shrink_refreshes(programs: Path, worst: int, folder: Path) -> None:
    """Save both shrunk versions of each of the `worst` failures of `refresh`."""
    folder.mkdir(exist_ok=True)
    for seed in _worst(programs, "refresh_shortfall", worst):
        old, new = seeds.shrink_refresh(seed)
        (folder / f"{seed}-old-{old.file_name}").write_text(str(old))
        (folder / f"{seed}-new-{new.file_name}").write_text(f"{new}// {check_refresh(old, new)}\n")


def _worst(programs: Path, shortfall: str, count: int) -> list[int]:
    frame = read_csv(programs)
    return frame[frame[shortfall] > 0].nlargest(count, shortfall)["seed"].tolist()
