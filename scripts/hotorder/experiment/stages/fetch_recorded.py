"""Downloading the authors' recorded answers, and nothing else of their repository."""

import sys
from pathlib import Path

from tqdm import tqdm

from hotorder.core.errors import HotorderError
from hotorder.core.files import replacing
from hotorder.experiment.cells import THESIS_LEVELS, prediction_cells, projection_cells
from hotorder.experiment.csv_files import read_csv
from hotorder.experiment.stages.fetch import download
from hotorder.experiment.yaml_files import read_yaml
from hotorder.llm import recorded


def fetch_recorded(release: Path, programs: Path, folder: str) -> None:
    """The folder appears whole and checked, or not at all. One that is there is left alone."""
    if Path(folder).exists():
        print(f"{folder} is there already, and is left as it is", file=sys.stderr)
        return
    listing = read_yaml(release)
    cells = prediction_cells(THESIS_LEVELS) + projection_cells(THESIS_LEVELS)
    names = [recorded.file_name(p, *cell) for p in read_csv(programs)["program"] for cell in cells]
    with replacing(Path(folder)) as draft:
        for name in tqdm(names, unit="file", disable=None):
            download(listing["url"] + name, draft / name)
        if (found := recorded.digest(draft)) != listing["sha256"]:
            raise HotorderError(
                f"the files of {listing['url']} have the SHA-256 {found}, not {listing['sha256']}"
            )
