"""A suite is a list of programs, each with a way to build it and a list of runs."""

from pathlib import Path

from hotorder.experiment.suites.cbench import CBench
from hotorder.experiment.suites.manifest import Manifest
from hotorder.experiment.suites.program import Suite


def open_suite(location: str | Path) -> Suite:
    """A folder is a copy of cBench, and a file is a manifest."""
    path = Path(location).absolute()
    return CBench(path) if path.is_dir() else Manifest(path)
