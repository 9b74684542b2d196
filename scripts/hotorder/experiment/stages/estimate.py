"""Heuristics on every cell of one program. Of the true counts they get the reference's alone."""

import csv
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import cache, lru_cache, partial
from importlib import import_module
from pathlib import Path

from hotorder.core.cfg import Detail, Module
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

    Each is charged what it would cost alone: all of the reading, and the time of a method whose
    work it `extends`. Cells with identical IR are done once. Loading code is charged to no cell.
    """
    loaded = {name: method.load() for name, method in methods.items()}
    capi.library(), import_module("networkx")
    (detail,) = {method.detail for method in methods.values()}
    reader = _Reader(detail, {builds.bitcode(name): name for name, _ in cells if name}, counts)
    predicted = lru_cache(maxsize=1)(partial(run_predictor, FALLBACK))

    @cache
    def solve(old: Path | None, new: Path) -> dict[str, Timed]:
        target, target_s = reader.target(new)
        reference, reference_s = reader.references[old] if old else ({}, 0)
        found, begun = {}, dict[str, tuple[Module, Module, float]]()
        for name, method in sorted(methods.items(), key=lambda pair: bool(pair[1].extends)):
            fresh = _fresh(reference), _fresh(target), 0.0
            ours, theirs, spent = begun.get(method.extends, fresh)
            work = loaded[name]
            if old:
                work = partial(run_projector, method, ours, reader.training(old, method.contexts))
            profiles, seconds = timed(partial(work, theirs))
            begun[name] = ours, theirs, seconds
            whole = completed(profiles, target, partial(predicted, new))
            found[name] = flatten(whole, target), reference_s + target_s, spent + seconds
        return found

    solved = {
        Cell(old, new): solve(builds.bitcode(old) if old else None, builds.bitcode(new))
        for old, new in sorted(cells, key=lambda cell: builds.digests[cell.target])
    }
    return {name: {cell: found[name] for cell, found in solved.items()} for name in methods}


class _Reader:
    """Modules with the seconds to read them. A projector needs the `detail` only of what ran."""

    def __init__(self, detail: Detail, references: Mapping[Path, str], counts: Counts) -> None:
        self._detail, self._names, self._counts = detail, references, counts
        graphs = {path: read_module(path) for path in references}
        ran = self._that_ran(graphs)
        self.references = {path: self._read(path, ran) for path in references}
        # Only the detail shows what was inlined into those.
        wanted = self._that_ran({path: module for path, (module, _) in self.references.items()})
        self._wanted, self._unread = wanted if references else None, wanted - ran
        self.training, self.target = cache(self._training), lru_cache(maxsize=1)(self._target)

    def _training(self, path: Path, contexts: bool) -> Profiles:
        return self._counts.training(self._names[path], self.references[path][0], contexts)

    def _target(self, path: Path) -> tuple[Module, float]:
        if path in self.references:
            functions = self.references[path][0].values()
            if not any({f.name, f.source.name} & self._unread for f in functions):
                return self.references[path]
        return self._read(path, self._wanted)

    def _read(self, path: Path, of: Set[str] | None) -> tuple[Module, float]:
        return timed(partial(read_module, path, self._detail, of))

    def _that_ran(self, modules: Mapping[Path, Module]) -> set[str]:
        return {
            name
            for path, module in modules.items()
            for name in names_that_ran(module, self._counts.training(self._names[path], module))
        }


def _fresh(module: Module) -> Module:
    """A copy with nothing cached on it, so that each cell is timed as if it were the only one."""
    return {name: replace(function) for name, function in module.items()}
