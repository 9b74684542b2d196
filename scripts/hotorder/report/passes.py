"""In how many programs each single pass changed the IR, changed nothing, or failed."""

from textwrap import shorten

import pandas as pd

from hotorder.report.results import Results

EFFECTS = ["changed", "unchanged", "failed"]
EFFECTS_NOTE = (
    "`changed`, `unchanged` and `failed` count programs. A program whose IR a pass leaves "
    "unchanged is scored like any other. One on which it failed is not, and `why` says why; "
    "passes.csv has each program's reason."
)
LONGEST_REASON = 120


def pass_effects(results: Results) -> pd.DataFrame:
    """One row for each set of `programs` and each pass, which is the `target`."""
    rows = results.in_sets(results.read("passes").rename(columns={"pass": "target"}))
    flags = rows.assign(**{effect: rows["effect"] == effect for effect in EFFECTS})
    groups = flags.groupby(["programs", "target"])
    return groups[EFFECTS].sum().assign(why=groups["reason"].agg(_why)).reset_index()


def _why(reasons: pd.Series) -> str:
    """The most common reason."""
    common = reasons[reasons != ""].value_counts().index
    if common.empty:
        return ""
    first = shorten(common[0], LONGEST_REASON, placeholder=" ...")
    return f"{first} (and other reasons)" if len(common) > 1 else first
