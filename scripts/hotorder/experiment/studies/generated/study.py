"""What the workflow's target `generated` measures of each seed, and keeps of the worst ones."""

from pathlib import Path

from hotorder.experiment.csv_files import read_csv
from hotorder.experiment.studies.generated import seeds
from hotorder.experiment.studies.generated.edits import choose_edits
from hotorder.experiment.studies.generated.oracles import check_projection, check_refresh


def score_seed(seed: int, model: Path) -> dict[str, object]:
    old, new = seeds.versions(seed)
    projection, refresh = check_projection(old), check_refresh(old, new, model=model)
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


def shrink_projections(programs: Path, worst: int, folder: Path) -> None:
    """Save the shrunk source of each of the `worst` failures of `project`."""
    folder.mkdir(exist_ok=True)
    for seed in _worst(programs, "project_shortfall", worst):
        program = seeds.shrink_projection(seed)
        source = f"{program}// {check_projection(program)}\n"
        (folder / f"{seed}-{program.file_name}").write_text(source)


def shrink_refreshes(programs: Path, worst: int, model: Path, folder: Path) -> None:
    """Save both shrunk versions of each of the `worst` failures of `refresh`."""
    folder.mkdir(exist_ok=True)
    for seed in _worst(programs, "refresh_shortfall", worst):
        old, new = seeds.shrink_refresh(seed, model=model)
        (folder / f"{seed}-old-{old.file_name}").write_text(str(old))
        source = f"{new}// {check_refresh(old, new, model=model)}\n"
        (folder / f"{seed}-new-{new.file_name}").write_text(source)


def _worst(programs: Path, shortfall: str, count: int) -> list[int]:
    frame = read_csv(programs)
    return frame[frame[shortfall] > 0].nlargest(count, shortfall)["seed"].tolist()
