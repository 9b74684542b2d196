"""The CSV files of a run."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hotorder.core.text import for_spreadsheet

NAMES = ("program", "family", "heuristic", "reference", "target", "level", "reason")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    frame.map(_field).to_csv(path, index=False)


def read_csv(path: Path) -> pd.DataFrame:
    """Names stay text, even `1` and `NA`, and an empty one is ''."""
    frame = pd.read_csv(path, dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values="")
    return frame.assign(**{c: frame[c].fillna("").map(_name) for c in NAMES if c in frame})


def by_program(paths: Sequence[Path]) -> pd.DataFrame:
    """The rows of CSV or Parquet files that are each named after a program."""
    frames = [
        (read_csv if path.suffix == ".csv" else pd.read_parquet)(path).assign(program=path.stem)
        for path in paths
    ]
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)


def _field(value: object) -> object:
    """A name's own leading apostrophe is doubled, so that it is not taken for the mark of text."""
    own = isinstance(value, str) and value.startswith("'")
    return f"'{value}" if own else for_spreadsheet(value)


def _name(field: str) -> str:
    return field.removeprefix("'")
