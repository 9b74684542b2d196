"""Reading what a finished run left: its scored rows, and the builds and counts behind them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet

from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Counts, Estimates, load_estimates
from hotorder.experiment.csv_files import read_csv
from hotorder.experiment.record import RECORD, read_record


class FinishedRun:
    """results/<suite>/, or a folder of its runs/."""

    def __init__(self, folder: Path) -> None:
        if not all((folder / name).exists() for name in (RECORD, "sums.csv", "rows")):
            raise HotorderError(
                f"{folder} holds no finished run; name results/<suite> or "
                "results/<suite>/runs/<name>, after `snakemake all_tables`"
            )
        self.folder, self.record = folder, read_record(folder)
        self.sums = read_csv(folder / "sums.csv")
        if "parts" not in self.record:
            raise HotorderError(f"{folder} is of an older hotorder; run its `all_tables` again")
        suite = folder.resolve()
        suite = suite.parents[1] if suite.parent.name == "runs" else suite
        self._work: Path = suite / self.record["shared"] / "work"

    def rows(self, *filters: tuple[str, str, Any]) -> Iterator[pd.DataFrame]:
        """The rows of paired functions that pass pyarrow's `filters`, a file at a time."""
        for part in self.record["parts"]:
            for program in self.sums["program"].unique():
                file = self.folder / "rows" / part / f"{program}.parquet"
                if pyarrow.parquet.read_metadata(file).num_rows:
                    rows = pd.read_parquet(file, filters=[("paired", "==", True), *filters])
                    yield rows.assign(part=part, program=program)

    def counts(self, part: str, program: str) -> Counts:
        return Counts.load(self._work / "counts" / part / program)

    def bitcode(self, part: str, digest: str) -> Path:
        """It lies in the program's own folder, or in that of a twin."""
        for file in (self._work / "builds" / part).glob(f"*/{digest}.bc"):
            return file
        raise HotorderError(f"{self._work} no longer holds the builds of {self.folder}")

    def estimates(self, part: str, heuristic: str, program: str) -> Estimates:
        return load_estimates(self._work / "estimates" / part / heuristic / f"{program}.npz")
