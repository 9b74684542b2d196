"""The CSV files of a run."""

from pathlib import Path

import pandas as pd

from hotorder.core.text import for_spreadsheet

NAMES = ("program", "heuristic", "reference", "target", "level", "reason")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    frame.map(for_spreadsheet).to_csv(path, index=False)


def read_csv(path: Path) -> pd.DataFrame:
    """Names stay text, even `1` and `NA`, and an empty one is ''."""
    frame = pd.read_csv(path, dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values="")
    return frame.assign(**{c: frame[c].fillna("").map(_name) for c in NAMES if c in frame})


def _name(field: str) -> str:
    return field[1:] if for_spreadsheet(field[1:]) == field else field
