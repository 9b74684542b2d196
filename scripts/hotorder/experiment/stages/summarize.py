"""The summary files of a run, from what each program left."""

from pathlib import Path

import pandas as pd

from hotorder.core.metrics import METRICS
from hotorder.experiment.artifacts import Counts
from hotorder.experiment.sheets import read_csv, write_csv
from hotorder.experiment.stages.score import DIVISORS

GROUP = ["heuristic", "reference", "target", "programs", "population", "inputs"]


def summarize(
    suite: str,
    families: dict[str, str],
    counts: list[Path],
    pass_counts: list[Path],
    sums: list[Path],
    sizes: list[Path],
    timings: list[Path],
    published: Path,
    accuracy: Path,
    timing: Path,
    programs: Path,
    size: Path,
    totals: Path,
) -> None:
    statuses = _statuses(counts, pass_counts)
    write_csv(statuses, programs)

    scored = by_program(sums)
    write_csv(scored.assign(family=scored["program"].map(families)).round(6), totals)
    scored = scored.assign(programs="all")
    if suite == "cbench":
        theirs = scored[scored["program"].isin(read_csv(published)["program"])]
        scored = pd.concat([scored, theirs.assign(programs="thesis17")])
    # Rounded twice, so that the order of additions cannot tip a value that ends in 5.
    write_csv(means(scored, GROUP).round(9).round(4), accuracy)

    levels = by_program(sizes)
    levels = levels[levels["program"].isin(statuses.query("status == 'ok'")["program"])]
    write_csv(levels[["program", "level", "functions", "blocks"]], size)
    baseline = levels.set_index(["program", "level"])["baseline_s"].to_dict()
    seconds = pd.concat(by_program([path]).assign(heuristic=path.parent.name) for path in timings)
    seconds["baseline_s"] = [
        baseline.get((program, reference), 0) + baseline[program, target]
        for program, reference, target in seconds[["program", "reference", "target"]].to_numpy()
    ]
    columns = ["heuristic", "reference", "target", "program", "read_s", "estimate_s", "baseline_s"]
    write_csv(seconds[columns].round(5), timing)


def by_program(paths: list[Path]) -> pd.DataFrame:
    """The rows of files that are each named after a program."""
    frames = [read_csv(path).assign(program=path.stem) for path in paths]
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)


def means(sums: pd.DataFrame, group: list[str]) -> pd.DataFrame:
    """The plain mean of the scored rows of each group, from the sums of its programs."""
    totals = sums.groupby(group)[[*DIVISORS, *set(DIVISORS.values()), "functions"]].sum(min_count=1)
    for metric, divisor in DIVISORS.items():
        totals[metric] /= totals[divisor]
    return totals[[*METRICS, "functions", "far_off"]].reset_index()


def _statuses(levels: list[Path], passes: list[Path]) -> pd.DataFrame:
    rows = []
    for counts, more in zip(map(Counts.load, levels), map(Counts.load, passes), strict=True):
        status = "ok" if counts.inputs else "excluded"
        reason = "; ".join(counts.notes + more.notes)
        rows.append((counts.folder.name, status, reason, len(counts.inputs)))
    return pd.DataFrame(rows, columns=["program", "status", "reason", "inputs"])
