"""Running one build on one input, in a scratch folder of its own."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.core.metrics import Integers
from hotorder.experiment.artifacts import Builds, digest_of
from hotorder.experiment.machine import MEGABYTE, require_limits, require_room
from hotorder.experiment.suites.cbench import REPEAT_FILE
from hotorder.experiment.suites.program import Run
from hotorder.llvm.execute import Limits, execute

ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}


class Observed(NamedTuple):
    counters: Integers
    outputs: dict[str, str]
    """The digest of the standard output and of each file left in the folder."""


@contextmanager
def staged(run: Run, repeat: int) -> Iterator[tuple[Path, BinaryIO]]:
    """A folder with a run's files, two levels down in a scratch one, and its standard input."""
    with tempfile.TemporaryDirectory(prefix="hotorder-") as scratch:
        folder = Path(scratch, "program", "src")
        folder.mkdir(parents=True)
        for name, path in run.files.items():
            copy = (folder / name).resolve()
            if not path.is_file() or not copy.is_relative_to(Path(scratch).resolve()):
                raise HotorderError(f"{path.name} is missing")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        if run.stdin and not (folder / run.stdin).is_file():
            raise HotorderError(f"{run.stdin} is missing")
        if run.repeat is not None:
            (folder / REPEAT_FILE).write_text(f"{repeat}\n")
        with (folder / (run.stdin or os.devnull)).open("rb") as stdin:
            yield folder, stdin


def run_once(
    builds: Builds, build: str, run: Run, limits: Limits, repeat: int = 1, shifted: bool = False
) -> Observed:
    """`shifted` moves the stack by a long variable, to find output that depends on addresses."""
    require_limits(limits)
    size = builds.counter_bytes[builds.digests[build]]
    with staged(run, repeat) as (folder, stdin):
        scratch = folder.parents[1]
        (folder / "a.out").symlink_to(builds.executable(build))
        with (printed := scratch / "standard output").open("wb") as stdout:
            try:
                status, counters = execute(
                    ["./a.out", *run.args],
                    size,
                    ENVIRONMENT | ({"SHIFT": "-" * 5000} if shifted else {}),
                    limits,
                    cwd=folder,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=subprocess.DEVNULL,
                )
            finally:  # on a full disk a program may do anything, and none of it is its fault
                require_room(scratch, size + MEGABYTE)
        if status != run.status:
            raise HotorderError(f"exit status {status}")
        (folder / "a.out").unlink(missing_ok=True)
        left = {str(f.relative_to(folder)): f for f in folder.rglob("*") if not f.is_symlink()}
        outputs = {name: digest_of(f) for name, f in left.items() if f.is_file()}
        return Observed(counters, outputs | {printed.name: digest_of(printed)})
