"""The summary files of a run, from what each program left. docs/metrics.md has their columns."""

import re
from pathlib import Path

import pandas as pd

from hotorder.core.metrics import METRICS
from hotorder.experiment.artifacts import Counts
from hotorder.experiment.cells import before
from hotorder.experiment.stages.score import DIVISORS

GROUP = ["heuristic", "reference", "target", "programs", "population", "inputs"]


def statuses(*parts: list[Path]) -> pd.DataFrame:
    """programs.csv, from each program's folders of counts. Those of the levels come first."""
    rows = []
    for folders in zip(*filter(None, parts), strict=True):
        counts, *more = map(Counts.load, folders)
        status = "ok" if counts.inputs else "excluded"
        reason = "; ".join(note for each in (counts, *more) for note in each.notes)
        rows.append((counts.folder.name, status, reason, len(counts.inputs)))
    return pd.DataFrame(rows, columns=["program", "status", "reason", "inputs"])


def passes(names: list[str], folders: list[Path]) -> pd.DataFrame:
    """passes.csv: what each pass did to each program that is not excluded."""
    rows = [
        (name, counts.folder.name, *_effect(name, counts))
        for counts in map(Counts.load, folders)
        if counts.inputs
        for name in names
    ]
    return pd.DataFrame(rows, columns=["pass", "program", "effect", "reason"])


def _effect(name: str, counts: Counts) -> tuple[str, str]:
    """A pass fails if either side of it does not build, or does not run as O0 does."""
    old, new = counts.digests.get(before(name)), counts.digests.get(name)
    if old and new:
        return "unchanged" if old == new else "changed", ""
    sides = "|".join(map(re.escape, (name, before(name))))
    note = re.compile(rf"(?:{sides}) does not build: (.*)|left out: (.*) at (?:{sides})", re.DOTALL)
    found = next(filter(None, map(note.fullmatch, counts.notes)), None)
    reason = (found[1] or found[2]) if found else "see programs.csv"
    return "failed", re.sub(r"(?<=^opt failed: ).*?/opt: ", "", reason)  # less the tool's path


def accuracy(sums: pd.DataFrame) -> pd.DataFrame:
    """accuracy.csv: the plain mean of the scored rows of each cell, from its programs' sums."""
    totals = sums.groupby(GROUP)[[*DIVISORS, *set(DIVISORS.values()), "functions"]].sum(min_count=1)
    for metric, divisor in DIVISORS.items():
        totals[metric] /= totals[divisor]
    # Rounded twice, so that the order of additions cannot tip a value that ends in 5.
    return totals[[*METRICS, "functions", "far_off"]].reset_index().round(9).round(4)


def sizes(levels: pd.DataFrame, programs: pd.DataFrame) -> pd.DataFrame:
    """sizes.csv, of the `programs` that were not excluded."""
    scored = levels["program"].isin(programs.query("status == 'ok'")["program"])
    return levels[scored][["program", "level", "functions", "blocks"]]


def timing(seconds: pd.DataFrame, levels: pd.DataFrame) -> pd.DataFrame:
    """timing.csv: each heuristic's seconds beside the baseline's for the same modules."""
    baseline = levels.set_index(["program", "level"])["baseline_s"].to_dict()
    seconds["baseline_s"] = [
        baseline.get((program, reference), 0) + baseline[program, target]
        for program, reference, target in seconds[["program", "reference", "target"]].to_numpy()
    ]
    columns = ["heuristic", "reference", "target", "program", "read_s", "estimate_s", "baseline_s"]
    return seconds[columns].round(5)
