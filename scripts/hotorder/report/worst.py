"""From a cell of a table to the functions that cost a heuristic most in it, and to their graphs."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from hotorder.core import metrics
from hotorder.core.cfg import Detail, Function
from hotorder.core.errors import HotorderError
from hotorder.core.profile import Profile
from hotorder.experiment.artifacts import Cell
from hotorder.experiment.cells import describe, reported
from hotorder.experiment.finished import FinishedRun
from hotorder.explain.branches import ranked
from hotorder.explain.page import as_html
from hotorder.llvm import tools
from hotorder.llvm.demangle import demangled
from hotorder.llvm.layout import to_profiles
from hotorder.llvm.read import read_module

COLUMNS = ["lost", "score", "perfect", "blocks", "input", "program", "name"]


def worst_functions(run: FinishedRun, heuristic: str, cell: Cell, metric: str) -> pd.DataFrame:
    """The cell's functions, by the points of it that each has `lost` against `perfect`.

    These add up to the gap between the two in the table. What `perfect` loses too is owed to the
    inputs' differences, and is no fault of the heuristic. `input` is where the gap is widest.
    """
    _require_cell(run.sums, heuristic, cell)
    wanted = [(side, "==", name) for side, name in cell._asdict().items()]
    found = pd.concat(run.rows(*wanted, ("heuristic", "in", [heuristic, "perfect"])))
    found = found.astype({"function": str}).dropna(subset=metric).rename(columns={metric: "score"})
    perfect = found.query("heuristic == 'perfect'").rename(columns={"score": "perfect"})
    rows = found.query("heuristic != 'perfect'")
    rows = rows.merge(perfect[["program", "function", "input", "perfect"]])
    rows = rows.assign(lost=(rows["perfect"] - rows["score"]) / len(rows), on_input=rows["score"])
    widest_first = rows.sort_values(["lost", "input"], ascending=[False, True])
    how = dict.fromkeys(["blocks", "input", "on_input", "part"], "first")
    how |= {"lost": "sum", "score": "mean", "perfect": "mean"}
    table = widest_first.groupby(["program", "function"]).agg(how).reset_index()
    table["name"] = table["function"].map(demangled(table["function"]))
    return table.sort_values("lost", ascending=False, kind="stable")


def page(run: FinishedRun, heuristic: str, cell: Cell, metric: str, row: Any) -> str:
    """The page of `explain` for a `row` of `worst_functions`, from the counts that were scored."""
    if (theirs := run.record["llvm"]) != tools.version():
        raise HotorderError(
            f"the run's builds are of LLVM {theirs}, and this is {tools.version()}; to draw them, "
            "set LLVM_CONFIG as for the run"
        )
    counts = run.counts(row.part, row.program)
    estimates = run.estimates(row.part, heuristic, row.program)
    estimates = {reported(each): estimate for each, estimate in estimates.items()}
    changed = HotorderError(
        f"the counts or the estimates behind {run.folder} have been made anew; run it again"
    )
    if cell not in estimates or row.input not in counts.inputs:
        raise changed
    bitcode = run.bitcode(row.part, counts.digests[cell.target])
    module = read_module(bitcode, Detail.ORIGINS, {row.function})
    if row.function not in module:
        raise changed
    function = module[row.function]
    counters = counts.counters(cell.target)[counts.inputs.index(row.input)]
    truth = to_profiles(module, counters.tolist())[row.function]
    start = sum(map(len, takewhile(lambda other: other is not function, module.values())))
    blocks = estimates[cell][0][start : start + len(function)]
    scores = metrics.score(function.blocks, [truth.blocks], [blocks])[0, 0]
    if not np.isclose(scores[metrics.METRICS.index(metric)], row.on_input):
        raise changed

    sides = ({row.function: each} for each in (truth, _with_edges(function, blocks.tolist())))
    code, true, estimated = {row.function: function}, *sides
    title = f"{row.name} in {row.program}: {heuristic} {describe(cell)}, on input {row.input}"
    return as_html(title, code, true, estimated, ranked(code, true, estimated))


def _with_edges(function: Function, blocks: Sequence[float]) -> Profile:
    """No edge is critical, so one that leaves a branch is the only way into its target."""
    edges = {(u, v): blocks[v if len(function.successors[u]) > 1 else u] for u, v in function.edges}
    return Profile(function, blocks, edges)


def _require_cell(sums: pd.DataFrame, heuristic: str, cell: Cell) -> None:
    sums = sums.query("population == 'paired' and heuristic != 'perfect'")
    for key, name in {"heuristic": heuristic, **cell._asdict()}.items():
        if name not in (known := sums[key].unique()):
            others = ", ".join(each or "none" for each in known)
            raise HotorderError(
                f"the run has no such cell: its {key} may be {others}, not {name!r}"
            )
        sums = sums[sums[key] == name]
