"""The sets of programs over which results are pooled."""

from pathlib import Path

import pandas as pd

from hotorder.experiment.csv_files import read_csv


def by_program_set(rows: pd.DataFrame, suite: str, published_programs: Path) -> pd.DataFrame:
    """The rows of each set, under its name in the column `programs`.

    Every suite has the set `all`. On cBench, `thesis17` comes first: the programs that the thesis
    used, which are the only ones that its figures can be compared on.
    """
    theirs = rows["program"].isin(read_csv(published_programs)["program"]) & (suite == "cbench")
    sets = [rows[theirs].assign(programs="thesis17"), rows.assign(programs="all")]
    return pd.concat(sets, ignore_index=True)
