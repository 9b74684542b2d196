"""A digest of the code that a rule runs.

Snakemake sees no change in an imported module or in LLVM, but it does rerun a job whose params
changed. With this digest as a param, editing a heuristic reruns that heuristic and no profiling.
"""

import hashlib
import re
from functools import cache
from importlib import resources
from pathlib import Path

import grimp

from hotorder.core.method import Method
from hotorder.llvm import tools

PACKAGE = Path(str(resources.files("hotorder")))
REGISTRIES = {"hotorder.predict", "hotorder.project"}
"""Left out, or adding a heuristic would rerun all others. The entries in use count instead."""


@cache
def code_digest(script: Path, *methods: Method) -> str:
    """Of LLVM's version, all that a script or notebook imports, and the `methods` that it loads."""
    imports = re.findall(r"from (hotorder[\w.]*) import ([\w, ]*)", script.read_text())
    names = {f"{parent}.{name.strip()}" for parent, listed in imports for name in listed.split(",")}
    direct = {*names, *dict(imports), *(method.module for method in methods)} & _graph().modules
    digest = hashlib.sha1(repr((tools.version(), methods)).encode())
    for module in sorted(direct.union(*map(_graph().find_upstream_modules, direct)) - REGISTRIES):
        digest.update(_contents(module))
    return digest.hexdigest()[:12]


@cache
def _contents(module: str) -> bytes:
    """Of its source and its data files."""
    source = PACKAGE.joinpath(*module.split(".")[1:])
    source = source / "__init__.py" if source.is_dir() else source.with_suffix(".py")
    return b"".join(map(Path.read_bytes, sorted(source.parent.glob(f"{source.stem}.*"))))


@cache
def _graph() -> grimp.ImportGraph:
    return grimp.build_graph("hotorder", cache_dir=None)
