"""Estimates against true counts: one row a function, input, heuristic and cell."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet
from numpy.typing import NDArray

from hotorder.core import metrics
from hotorder.core.cfg import Module
from hotorder.core.metrics import METRICS
from hotorder.experiment.artifacts import Builds, Cell, Counts, Estimates, load_estimates
from hotorder.experiment.cells import reported
from hotorder.llvm.read import read_module
from hotorder.match.functions import counterparts

KEY = ["heuristic", "reference", "target"]
DIVISORS = dict.fromkeys(METRICS, "rows") | {"distinct": "distinct_rows", "far_off": "runs"}
"""For each metric, the column that says over how many values it was summed."""
SUMS = [*KEY, "population", "inputs", *DIVISORS, "rows", "distinct_rows", "runs", "functions"]
MOST_COUNTS = 2_000_000
"""How many are scored at once, which bounds the memory."""


def score(
    builds: Builds, counts: Counts, estimates: Mapping[str, Path], rows: Path, sums: Path
) -> None:
    """Save the scored rows and their sums. `estimates` has the file of each heuristic."""
    by_heuristic = {heuristic: load_estimates(path) for heuristic, path in estimates.items()}
    tables, totals = [], list[pd.DataFrame]()
    for frame, runs in scored_rows(builds, counts, by_heuristic):
        tables.append(pyarrow.Table.from_pandas(frame, preserve_index=False))
        totals += _sums(frame, runs, frame["target"].iloc[0] in counts.levels)
    table = (
        pyarrow.concat_tables(tables, promote_options="permissive") if tables else pyarrow.table({})
    )
    pyarrow.parquet.write_table(table, rows, compression="zstd")
    (pd.concat(totals)[SUMS] if totals else pd.DataFrame(columns=SUMS)).to_csv(sums, index=False)


def scored_rows(
    builds: Builds, counts: Counts, estimates: dict[str, Estimates]
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """For each target in turn, the rows of its functions and those of its whole runs.

    `perfect` is the target's own training profile.
    """
    read = cache(read_module)
    cells = sorted({cell for found in estimates.values() for cell in found})
    for target in dict.fromkeys(cell.target for cell in cells):
        module = read(builds.bitcode(target))
        truth = counts.blocks(target, module)
        here = [cell for cell in cells if cell.target == target]
        entries = {(h, c): found[c] for h, found in estimates.items() for c in here if c in found}
        entries |= {("perfect", cell): truth[[0, 0]].astype(float) for cell in here}
        paired = {
            cell: counterparts(read(builds.bitcode(cell.reference)), module)
            if cell.reference
            else module
            for cell in here
        }
        if (frame := _score_target(module, truth, entries, paired)) is not None:
            frame["training"] = frame["input"] == 0
            frame["input"] = np.array(counts.inputs, dtype=np.int16)[frame["input"]]
            yield frame, _score_runs(truth, entries)


def _score_runs(
    truth: NDArray[np.int64], entries: dict[tuple[str, Cell], NDArray[np.float64]]
) -> pd.DataFrame:
    """`far_off` of each projection on each input. A count that is unknown is taken for 0."""
    rows = [
        (heuristic, *reported(cell), number == 0, metrics.far_off(true, np.nan_to_num(counts)))
        for (heuristic, cell), (_, counts) in entries.items()
        if cell.reference and not np.isnan(counts).all()
        for number, true in enumerate(truth)
    ]
    return pd.DataFrame(rows, columns=[*KEY, "training", "far_off"]).astype({"far_off": float})


def _score_target(
    module: Module,
    truth: NDArray[np.int64],
    entries: dict[tuple[str, Cell], NDArray[np.float64]],
    paired: dict[Cell, Module],
) -> pd.DataFrame | None:
    stacked = np.array([ranking for ranking, _ in entries.values()])
    names, starts, inputs, scores, start = [], [], [], [], 0
    for name, function in module.items():
        span = slice(start, start := start + len(function))
        ran = np.flatnonzero(truth[:, span.start])
        if len(function) > 1 and len(ran):
            scores.append(_score_function(function.blocks, truth[ran, span], stacked[:, span]))
            names += [name] * len(ran)
            starts += [span.start] * len(ran)
            inputs += ran.tolist()
    if not names:
        return None

    # Each column is laid out by entry, then by function and input.
    given = dict(zip(entries, ~np.isnan(stacked[:, starts]), strict=True))
    nothing = np.zeros(len(names), dtype=bool)
    in_reference = {cell: [name in pairs for name in names] for cell, pairs in paired.items()}
    keys = pd.DataFrame(
        [(h, *reported(cell)) for h, cell in entries], columns=KEY, dtype="category"
    )
    frame = keys.take(np.repeat(np.arange(len(entries)), len(names))).reset_index(drop=True)
    each_row = np.tile(np.arange(len(names)), len(entries))
    frame["function"] = pd.Categorical(names).take(each_row)
    frame["blocks"] = np.array([len(module[name]) for name in names], dtype=np.int32)[each_row]
    frame["input"] = np.array(inputs)[each_row]
    frame["paired"] = np.concatenate([in_reference[cell] for _, cell in entries])
    frame["answered"] = np.concatenate([given.get(("llm", cell), nothing) for _, cell in entries])
    frame[list(METRICS)] = np.concatenate(scores, axis=1).reshape(-1, len(METRICS))
    frame.loc[frame["heuristic"] == "llm", "overlap"] = np.nan  # a model gives ranks, not counts
    return frame[np.concatenate(list(given.values()))]


def _score_function(
    names: tuple[str, ...], truths: NDArray[np.int64], estimates: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Heuristics often agree, so each different estimate is scored once."""
    estimates = np.nan_to_num(estimates)
    numbers: dict[bytes, int] = {}
    which = [numbers.setdefault(row.tobytes(), len(numbers)) for row in estimates]
    different = estimates[np.unique(which, return_index=True)[1]]
    parts = np.array_split(
        different, min(-(-len(different) * truths.size // MOST_COUNTS), len(different))
    )
    return np.concatenate([metrics.score(names, truths, part) for part in parts])[which]


def _sums(rows: pd.DataFrame, runs: pd.DataFrame, is_level: bool) -> Iterator[pd.DataFrame]:
    """Sums, not means, so that any set of programs can be pooled.

    `far_off` is of whole modules, so it is the same in each population that has it.
    """
    classic = rows["heuristic"] != "llm"
    populations = {"all": classic, "paired": classic & rows["paired"], "answered": rows["answered"]}
    inputs = {"same": rows["training"]} | ({"all": True} if is_level else {})
    for population, members in populations.items():
        for which, chosen in inputs.items():
            groups = rows[members & chosen].groupby(KEY, observed=True)
            whole = runs if which == "all" else runs[runs["training"].astype(bool)]
            whole = whole[:0] if population == "answered" else whole
            far_off = whole.groupby(KEY)["far_off"].agg(far_off="sum", runs="size")
            yield (
                groups[list(METRICS)]
                .sum(min_count=1)
                .assign(
                    rows=groups.size(),
                    distinct_rows=groups["distinct"].count(),
                    functions=groups["function"].nunique(),
                    population=population,
                    inputs=which,
                )
                .reset_index()
                .merge(far_off.reset_index(), how="left", on=KEY)
            )
