"""Pairs of releases of a library, on which docs/stale-studies.md measures `refresh`."""

import glob
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hotorder.experiment.studies.application import Application

type Pair = Mapping[str, Any]
"""An entry of config/releases.yaml."""


def release(pair: Pair, archive: Path, driver: Path) -> Application:
    """The library in `archive` with our driver, at -O2."""
    found = (sorted(glob.glob(pattern, root_dir=archive)) for pattern in pair["sources"])
    sources = [*(source for matches in found for source in matches), str(driver.absolute())]
    compiler = "clang" if driver.suffix == ".c" else "clang++"
    return Application(archive, compiler, ("-O2", "-DNDEBUG", *pair["cflags"]), sources)


def profile(pair: Pair, archive: Path, inputs: Path, driver: Path, output: Path) -> None:
    """The profile of the release in `archive`, on the files of the one in `inputs`."""
    with tempfile.TemporaryDirectory() as folder:
        counting = release(pair, archive, driver).build(Path(folder, "a.out"), "-fprofile-generate")
        release(pair, inputs, driver).train(counting, pair["train"], output)


def conversions_at_hand(newer: str | None) -> list[str]:
    """The conversions whose compilers are there. `newer` is the llvm-config of a later LLVM."""
    gcc = ["gcc"] if shutil.which("gcc") and shutil.which("g++") else []
    return ["frontend", "size", *gcc, "cs", *(["newer", "samples"] if newer else [])]
