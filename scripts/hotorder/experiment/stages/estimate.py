"""Heuristics on every cell of one program. Of the true counts they get the reference's alone."""

import csv
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from importlib import import_module
from itertools import groupby
from pathlib import Path

from hotorder.core.cfg import Graph
from hotorder.core.method import Method
from hotorder.core.metrics import Floats
from hotorder.core.sharing import Ledger
from hotorder.experiment.artifacts import Builds, Cell, Counts, flatten, save_estimates
from hotorder.experiment.clock import timed
from hotorder.experiment.modules import ProgramModules
from hotorder.llvm import capi
from hotorder.predict.driver import run_predictor
from hotorder.project.driver import FALLBACK, completed, run_projector

TIMING = ("heuristic", "reference", "target", "read_s", "estimate_s")

type Timed = tuple[Floats, float, float]
"""An estimate as `flatten` gives it, and the seconds to read its modules and to make it."""


def save(heuristic: str, found: Mapping[Cell, Timed], estimates: Path) -> None:
    """The times go beside the estimates, as CSV."""
    save_estimates({cell: estimate for cell, (estimate, *_) in found.items()}, estimates)
    rows = ((heuristic, *cell, *seconds) for cell, (_, *seconds) in found.items())
    with estimates.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows([TIMING, *rows])


def estimate(
    methods: Mapping[str, Method], cells: Sequence[Cell], builds: Builds, counts: Counts
) -> dict[str, dict[Cell, Timed]]:
    """For `methods` of one kind that read the same, so that each module is read once for all.

    Each is charged what it would cost alone in each cell: all of the reading, and all work that it
    shares with another. Cells with identical IR are done once. Loading code is charged to no cell.
    """
    loaded = {name: method.load() for name, method in methods.items()}
    capi.library(), import_module("networkx")
    (detail,) = {method.detail for method in methods.values()}
    modules = ProgramModules(
        detail, {builds.bitcode(name): name for name, _ in cells if name}, counts
    )
    predicted, ledger = lru_cache(maxsize=1)(partial(run_predictor, FALLBACK)), Ledger()

    @cache
    def solve(old: Path | None, new: Path) -> dict[str, Timed]:
        target, target_s = modules.target(new)
        reference, reference_s = modules.references[old] if old else ({}, 0)
        found = {}
        for name, method in methods.items():
            work, saved = loaded[name], ledger.saved
            if old:
                profiles = modules.training(old, method.contexts)
                work = partial(run_projector, method, reference, profiles)
            with ledger.open():
                estimated, seconds = timed(partial(work, target))
            whole = flatten(completed(estimated, target, partial(predicted, new)), target)
            found[name] = whole, reference_s + target_s, seconds + ledger.saved - saved
        return found

    def digest(cell: Cell) -> str:
        return builds.digests[cell.target]

    solved = {}
    lasting = {f for module, _ in modules.references.values() for f in module.values()}
    for _, same_target in groupby(sorted(cells, key=digest), digest):
        for old, new in same_target:
            reference = builds.bitcode(old) if old else None
            solved[Cell(old, new)] = solve(reference, builds.bitcode(new))
        ledger.forget(lambda given: isinstance(given, Graph) and given not in lasting)
    return {name: {cell: found[name] for cell, found in solved.items()} for name in methods}
