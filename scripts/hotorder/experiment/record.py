"""What a run leaves beside its results, so that a reader can tell what made them."""

import hashlib
import json
import platform
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

from hotorder.core.files import write_text
from hotorder.experiment.code_digest import PACKAGE
from hotorder.llvm import tools

FORMAT = 1
RECORD = "record.json"
RESULTS = ("*.csv", "tables/*", "figures/*")


def leave_record(folder: Path, experiment: dict[str, Any]) -> None:
    """Write record.json, and SHA256SUMS in the form that `sha256sum --check` reads."""
    packages = {package.name.lower(): package.version for package in metadata.distributions()}
    record = {
        "format": FORMAT,
        "code_sha256": code_checksum(),
        "system": platform.platform(),
        "python": platform.python_version(),
        "llvm": tools.version(),
        **experiment,
        "packages": dict(sorted(packages.items())),
    }
    write_text(folder / RECORD, json.dumps(record, indent=1) + "\n")
    results = [file for pattern in RESULTS for file in folder.glob(pattern) if file.is_file()]
    write_text(folder / "SHA256SUMS", _sums(folder, results))


def code_checksum() -> str:
    """Of the package and its shipped model, without the workflow that only a wheel bundles."""
    files = filter(Path.is_file, PACKAGE.rglob("*"))
    code = [f for f in files if {"__pycache__", "bundle"}.isdisjoint(f.relative_to(PACKAGE).parts)]
    return hashlib.sha256(_sums(PACKAGE, code).encode()).hexdigest()


def read_record(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / RECORD).read_bytes()))


def _sums(folder: Path, files: Iterable[Path]) -> str:
    return "".join(
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.relative_to(folder)}\n"
        for file in sorted(files)
    )
