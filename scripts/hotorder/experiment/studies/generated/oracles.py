"""How close `project` and `refresh` come to the truth on one program.

The truth is a real run of the target for `project`, and a fresh profile by clang for `refresh`.
"""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import nan
from pathlib import Path

import numpy as np

from hotorder import api
from hotorder.core.errors import HotorderError
from hotorder.core.metrics import far_off
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.generated.syntax import Program
from hotorder.formats.profdata import overlap

REFERENCE, TARGET = "O0", "O3-full"
ENOUGH = 90
"""The overlap, in percent, below which a projection has failed."""


@dataclass(frozen=True)
class Projection:
    """`overlap` and `far_off` are in percent, over all blocks of the module."""

    overlap: float = 0
    far_off: float = nan
    executed: float = nan
    """How many blocks the target ran."""
    error: str = ""

    @property
    def shortfall(self) -> float:
        """Above 0 for a failure, and larger for a worse one."""
        return ENOUGH - self.overlap


@dataclass(frozen=True)
class Refresh:
    """The overlap of the `stale` and the `refreshed` profile with a fresh one, in percent."""

    stale: float = nan
    refreshed: float = 0
    error: str = ""

    @property
    def shortfall(self) -> float:
        """Above 0 for a failure, and larger for a worse one."""
        return 100 if self.error else self.stale - self.refreshed


def check_projection(program: Program, folder: Path | None = None) -> Projection:
    """Project from O0 to O3-full. A `folder` keeps the source, the modules and the profiles."""
    try:
        with _working_in(folder) as work:
            return _project(program, work)
    except Exception as error:  # a crash is a failure like any other
        return Projection(error=_described(error))


def check_refresh(
    old: Program, new: Program, folder: Path | None = None, model: Path | None = None
) -> Refresh:
    """Refresh a profile of `old` for `new`. A `folder` keeps both builds and the profiles."""
    try:
        with _working_in(folder) as work:
            return _refresh(old, new, work, model)
    except Exception as error:
        return Refresh(error=_described(error))


def _project(program: Program, folder: Path) -> Projection:
    source, reference, target = (folder / n for n in (program.file_name, "O0.bc", "O3-full.bc"))
    source.write_text(str(program))
    api.build([source], REFERENCE, reference)
    api.build([source], TARGET, target)
    (measured, before), (truth, after) = api.profile(reference), api.profile(target)
    _same_checksum(before, after)
    estimate = api.project(reference, measured, target)
    for name, profiles in {REFERENCE: measured, TARGET: truth, "projected": estimate}.items():
        api.save(profiles, folder / f"{name}.json")
    true, estimated = (
        np.array([count for name in truth for count in profiles[name].blocks], dtype=float)
        for profiles in (truth, estimate)
    )
    common = np.minimum(true / true.sum(), estimated / (estimated.sum() or 1)).sum()
    return Projection(100 * float(common), far_off(true, estimated), float(true.sum()))


def _refresh(old: Program, new: Program, folder: Path, model: Path | None) -> Refresh:
    stale, fresh, refreshed = (folder / f"{n}.profdata" for n in ("stale", "fresh", "refreshed"))
    _same_checksum(_train(old, folder / "old", stale), _train(new, folder / "new", fresh))
    api.refresh(stale, folder / "old", folder / "new", refreshed, model=model, jobs=1, cache=False)
    return Refresh(overlap(stale, fresh), overlap(refreshed, fresh))


def _train(program: Program, folder: Path, profile: Path) -> int:
    """Build and run a program as clang's manual says. Returns its exit status.

    Both versions have one relative path, so that the stale profile still finds static functions.
    """
    folder.mkdir(exist_ok=True)
    (folder / program.file_name).write_text(str(program))
    compiler, name = "clang++" if program.cpp else "clang", program.file_name
    entry = {"directory": str(folder), "file": name, "arguments": [compiler, "-O2", "-c", name]}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    application = Application(folder, compiler, ("-O2",), [name], any_status=True)
    executable = application.build(folder / "program", "-fprofile-generate")
    return application.train(executable, [], profile).returncode


def _same_checksum(first: int, second: int) -> None:
    if first != second:
        raise HotorderError("the two builds computed different checksums")


@contextmanager
def _working_in(folder: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        work = (folder or Path(scratch)).absolute()
        work.mkdir(parents=True, exist_ok=True)
        yield work


def _described(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
