"""Builds that `opt` makes from O0 with its true profile as `!prof` weights."""

import csv
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hotorder.core.cfg import Detail, Module
from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Builds, Counts, digest_of
from hotorder.experiment.machine import fault_of_program
from hotorder.experiment.stages.build import add_build
from hotorder.llvm import pipeline
from hotorder.llvm.annotate import annotate
from hotorder.llvm.build import optimize
from hotorder.llvm.read import read_module

SIZES = ("step", "pass", "function", "blocks", "edges", "changed")


def build_carried(levels: Path, counts: Path, builds: Path) -> None:
    """O3 in one go."""
    with _annotated(levels, counts, builds) as (record, module):
        if module:
            add_build(record, "O3", module, [pipeline.O3, "function(instnamer)"])


def build_walk(levels: Path, counts: Path, builds: Path, sizes: Path) -> None:
    """O3 one pass at a time, with a build after each pass that changes a graph or its weights.

    Such a build is named `STEP PASS`. `sizes` has each function after each pass.
    """
    with (
        _annotated(levels, counts, builds) as (record, module),
        sizes.open("w", newline="") as file,
    ):
        rows = csv.writer(file)
        rows.writerow(SIZES)
        if not module:
            return
        digest, now = digest_of(module), read_module(module, Detail.WEIGHTS)
        for step, (name, passes) in enumerate([("start", "verify"), *pipeline.steps()]):
            before = now
            optimize(module, [passes, "function(instnamer)"], module)
            if digest != (digest := digest_of(module)):
                now = read_module(module, Detail.WEIGHTS)
            for symbol, f in now.items():
                changed = symbol not in before or before[symbol].fingerprint != f.fingerprint
                rows.writerow((step, name, symbol, len(f), len(f.edges), int(changed)))
            if not step or (now is not before and _shapes(now) != _shapes(before)):
                add_build(record, f"{step} {name}", module)


def _shapes(module: Module) -> set[object]:
    """The graphs with their weights, whatever the order of each branch's successors."""
    shapes: set[object] = {(name, function.fingerprint) for name, function in module.items()}
    for name, function in module.items():
        for block, weights in enumerate(function.weights):
            targets = (function.blocks[v] for v in function.successors[block])
            shapes.add(
                (name, function.blocks[block], frozenset(zip(targets, weights, strict=False)))
            )
    return shapes


@contextmanager
def _annotated(levels: Path, counts: Path, builds: Path) -> Iterator[tuple[Builds, Path | None]]:
    """A record that starts with O0, and a scratch copy of O0 that carries its training profile."""
    plain, truth = Builds.load(levels), Counts.load(counts)
    record = Builds(builds, ldflags=plain.ldflags)
    record.save()
    with tempfile.TemporaryDirectory() as scratch:
        module = Path(scratch, "module.bc") if truth.inputs else None
        if module:
            source = plain.bitcode("O0")
            record.digests["O0"] = plain.digests["O0"]
            record.bitcode("O0").write_bytes(source.read_bytes())
            annotate(source, truth.training("O0", read_module(source)), module)
            pipeline.allow_inlining(module, module)
        try:
            yield record, module
        except HotorderError as error:
            record.failures["O3"] = fault_of_program(error, builds)
    record.save()
