"""One heuristic on every cell of one program. Of the true counts it gets the reference's alone."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from importlib import import_module
from pathlib import Path

from hotorder.core.cfg import Module
from hotorder.core.method import Method
from hotorder.core.metrics import Floats
from hotorder.core.profile import Profiles
from hotorder.experiment.artifacts import Builds, Cell, Counts, flatten, save_estimates
from hotorder.experiment.clock import timed
from hotorder.llvm import capi
from hotorder.llvm.read import read_module
from hotorder.predict.driver import run_predictor
from hotorder.project.driver import FALLBACK, completed, names_that_ran, run_projector

TIMING = ("heuristic", "reference", "target", "read_s", "estimate_s")

type Timed = tuple[Floats, float, float]
"""An estimate as `flatten` gives it, and the seconds to read its modules and to make it."""


def save(heuristic: str, found: dict[Cell, Timed], estimates: Path, timing: Path) -> None:
    save_estimates({cell: estimate for cell, (estimate, *_) in found.items()}, estimates)
    rows = ((heuristic, *cell, *seconds) for cell, (_, *seconds) in found.items())
    with timing.open("w", newline="") as file:
        csv.writer(file).writerows([TIMING, *rows])


def estimate(
    method: Method, cells: Sequence[Cell], builds: Builds, counts: Counts
) -> dict[Cell, Timed]:
    """Cells with identical IR are done once. Loading code is charged to no cell."""
    heuristic, *_ = method.load(), capi.library(), import_module("networkx")
    references = {builds.bitcode(name): name for name, _ in cells if name}

    @cache
    def read_reference(path: Path) -> tuple[Module, float]:
        return timed(partial(read_module, path, method.detail))

    @cache
    def training(path: Path) -> Profiles:
        return counts.training(references[path], read_reference(path)[0], method.contexts)

    ran = [names_that_ran(read_reference(path)[0], training(path)) for path in references]
    wanted = set[str]().union(*ran) if references else None
    predicted = lru_cache(maxsize=1)(partial(run_predictor, FALLBACK))

    @lru_cache(maxsize=1)
    def read_target(path: Path) -> tuple[Module, float]:
        if path in references:
            return read_reference(path)
        return timed(partial(read_module, path, method.detail, wanted))

    @cache
    def solve(old: Path | None, new: Path) -> Timed:
        target, read_s = read_target(new)
        if old:
            reference, more = read_reference(old)
            work = partial(run_projector, method, _fresh(reference), training(old))
        else:
            work, more = heuristic, 0
        profiles, estimate_s = timed(partial(work, _fresh(target)))
        whole = completed(profiles, target, partial(predicted, new))
        return flatten(whole, target), read_s + more, estimate_s

    return {
        Cell(old, new): solve(builds.bitcode(old) if old else None, builds.bitcode(new))
        for old, new in sorted(cells, key=lambda cell: builds.digests[cell.target])
    }


def _fresh(module: Module) -> Module:
    """A copy with nothing cached on it, so that each cell is timed as if it were the only one."""
    return {name: replace(function) for name, function in module.items()}
