"""One heuristic on every cell of one program. Of the true counts it gets the reference's alone."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from hotorder.core.cfg import Module
from hotorder.core.method import Method
from hotorder.core.pairing import traces
from hotorder.core.profile import Profiles
from hotorder.experiment.artifacts import Builds, Cell, Counts, Estimates, flatten, save_estimates
from hotorder.experiment.cells import prediction_cells, projection_cells
from hotorder.experiment.clock import timed
from hotorder.llvm import capi
from hotorder.llvm.read import read_module
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS
from hotorder.project.fallback import FALLBACK, completed

TIMING = ("reference", "target", "read_s", "estimate_s")


def estimate(heuristic: str, builds: Path, counts: Path, estimates: Path, timing: Path) -> None:
    method = (PREDICTORS | PROJECTORS)[heuristic]
    built, truth = Builds.load(builds), Counts.load(counts)
    cells = prediction_cells if heuristic in PREDICTORS else projection_cells
    found, seconds = estimate_cells(method, method.load(), cells(truth.digests), built, truth)
    save(found, seconds, estimates, timing)


def save(
    found: Estimates, seconds: dict[Cell, tuple[float, float]], estimates: Path, timing: Path
) -> None:
    save_estimates(found, estimates)
    with timing.open("w", newline="") as file:
        csv.writer(file).writerows([TIMING, *((*cell, *pair) for cell, pair in seconds.items())])


def estimate_cells(
    method: Method,
    heuristic: Callable[..., Profiles],
    cells: Iterable[Cell],
    builds: Builds,
    counts: Counts,
) -> tuple[Estimates, dict[Cell, tuple[float, float]]]:
    """The estimates, and the seconds to read and to estimate. Identical IR is done once."""
    capi.library()  # loaded before any clock starts
    references = {
        builds.bitcode(cell.reference): cell.reference for cell in cells if cell.reference
    }
    cells = sorted(cells, key=lambda cell: builds.digests[cell.target])

    @cache
    def read_reference(path: Path) -> tuple[Module, float]:
        return timed(partial(read_module, path, method.detail))

    @cache
    def training(path: Path) -> Profiles:
        return counts.training(references[path], read_reference(path)[0], method.contexts)

    ran = [traces(read_reference(path)[0], training(path)) for path in references]
    wanted = set[str]().union(*ran) if references else None

    @lru_cache(maxsize=1)
    def read_target(path: Path) -> tuple[Module, float]:
        if path in references:
            return read_reference(path)
        return timed(partial(read_module, path, method.detail, wanted))

    @lru_cache(maxsize=1)
    def predicted(path: Path) -> Any:
        return FALLBACK.load()(read_module(path, FALLBACK.detail))

    @cache
    def solve(old: Path | None, new: Path) -> tuple[Any, tuple[float, float]]:
        target, read_s = read_target(new)
        given: list[Any] = []
        if old:
            reference, more = read_reference(old)
            given, read_s = [_fresh(reference), training(old)], read_s + more
        profiles, estimate_s = timed(partial(heuristic, *given, _fresh(target)))
        whole = completed(profiles, target, partial(predicted, new))
        return flatten(whole, target), (read_s, estimate_s)

    results = {
        cell: solve(
            builds.bitcode(cell.reference) if cell.reference else None, builds.bitcode(cell.target)
        )
        for cell in cells
    }
    return {c: r[0] for c, r in results.items()}, {c: r[1] for c, r in results.items()}


def _fresh(module: Module) -> Module:
    """A copy with nothing cached on it, so that each cell is timed as if it were the only one."""
    return {name: replace(function) for name, function in module.items()}
