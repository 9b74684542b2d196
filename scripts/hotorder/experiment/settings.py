"""What the Snakefile asks before any job runs: which suite, which programs, what has changed."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

import grimp

from hotorder.core.errors import HotorderError
from hotorder.experiment.dependencies import portable
from hotorder.experiment.documents import check, read_yaml
from hotorder.experiment.suites import open_suite
from hotorder.llvm import tools
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS

FETCHED_CBENCH = "resources/cBench"
THESIS_LLVM = "18.1.8"
RESERVED = {"benchmark", "generated", "reference", "stale"}
"""The folders of results/ that are no suite's."""
PLACEHOLDER = re.compile(r"[{}]|<[a-z][a-z0-9_]*>")
REGISTRIES = {"hotorder.predict", "hotorder.project"}


class Settings:
    """The checked configuration. `root` is the folder of the Snakefile.

    A run that is `fetching` cBench needs no copy of it yet.
    """

    def __init__(self, config: dict[str, Any], root: Path, fetching: bool = False) -> None:
        check(config, root / "workflow/schemas/config.schema.yaml", "config")
        self._config = config
        self.limits = {name: int(value) for name, value in config["limits"].items()}
        self._locations = {path.stem: path for path in (root / "config/suites").glob("*.yaml")}
        self._locations["cbench"] = Path(config["cbench"] or FETCHED_CBENCH).expanduser()
        present = config["cbench"] or self._locations["cbench"].is_dir()
        self.suite: str = config["suite"] or ("cbench" if present else "open")
        if self.suite not in self._locations:
            self.suite = self._add_manifest(Path(self.suite).expanduser())
        if self.suite == "cbench" and not self._locations["cbench"].is_dir() and not fetching:
            raise HotorderError(
                f"there is no folder {self._locations['cbench']}; name your copy of cBench with "
                "--config cbench=DIR, or run `snakemake fetch_cbench`"
            )
        self.open = cache(lambda suite: open_suite(self._locations[suite]))
        self.build_stamp = cache(lambda suite, program: self.open(suite).build_stamp(program))
        if not fetching:
            _chosen("programs", config["programs"], self.open(self.suite).programs)
            for name in filter(PLACEHOLDER.search, [self.suite, *self.open(self.suite).programs]):
                raise HotorderError(f"rename {name!r}: Snakemake would take it for a pattern")
        heuristics = _chosen("heuristics", config["heuristics"], [*PREDICTORS, *PROJECTORS])
        self.predictors = [name for name in heuristics if name in PREDICTORS]
        self.projectors = [name for name in heuristics if name in PROJECTORS]
        passes = read_yaml(root / "config/passes.yaml")
        self.passes = {
            name: passes[name] for name in _chosen("passes", config["passes"], [*passes])
        }
        tools.require("clang", "opt", "llvm-link")

    def location(self, suite: str) -> str:
        return portable(self._locations[suite])

    def programs(self, suite: str) -> list[str]:
        chosen = self._config["programs"] if suite == self.suite else []
        return list(dict.fromkeys(chosen or self.open(suite).selection))

    def families(self, suite: str) -> dict[str, str]:
        return {program: self.open(suite).family(program) for program in self.programs(suite)}

    def training(self, suite: str) -> dict[str, str]:
        """The family of each program to train on, those outside the default selection too."""
        chosen = self._config["programs"] if suite == self.suite else []
        programs = self.open(suite).programs
        return {p: self.open(suite).family(p) for p in programs if p in (chosen or programs)}

    def describe(self, suite: str) -> dict[str, Any]:
        """The choices and the checksums behind a suite's results, with no path of this machine."""
        if suite not in self._locations:
            return {}
        programs = {
            program: {
                "sources_sha1": self.build_stamp(suite, program),
                "runs_sha1": self.open(suite).run_stamp(program),
                "archives_sha256": [path.name for path in self.open(suite).archives(program)],
            }
            for program in self.programs(suite)
        }
        return {
            "suite": suite,
            "heuristics": self.predictors + self.projectors,
            "passes": list(self.passes),
            "limits": self.limits,
            "programs": programs,
        }

    def twin(self, suite: str, program: str) -> str:
        """The first program with the same sources and flags, whose builds serve both."""
        stamp = self.build_stamp(suite, program)
        return next(p for p in self.open(suite).programs if self.build_stamp(suite, p) == stamp)

    def _add_manifest(self, path: Path) -> str:
        if not path.is_file():
            known = ", ".join(sorted(self._locations))
            raise HotorderError(f"the suite {path} is neither a manifest nor one of {known}")
        taken = self._locations.setdefault(path.stem, path)
        if path.stem in RESERVED or taken.resolve() != path.resolve():
            raise HotorderError(f"rename {path}: results/{path.stem} is taken")
        return path.stem


def llvm_in_use() -> str:
    """Which LLVM makes the results, and whether that bears on comparing them."""
    said = f"LLVM is {tools.version()}, in {tools.locate('clang').parent}"
    caveat = f"; the published and reference figures are of {THESIS_LLVM}, and will differ"
    return said if tools.version() == THESIS_LLVM else said + caveat


def _chosen(key: str, names: list[str], known: list[str]) -> list[str]:
    """A selection by list, in which the empty list means all."""
    if unknown := [name for name in names if name not in known]:
        raise HotorderError(f"config: {key}: {unknown[0]!r} is not one of {', '.join(known)}")
    return [name for name in known if name in names or not names]


def stage(address: str, *more: str) -> str:
    """A stage's `module:function`, then a digest of LLVM's version and of the code it runs.

    Snakemake sees no change in an imported module, but it does rerun a job whose params changed.
    `more` names modules that the stage loads by name.
    """
    return f"{address} {_digest('hotorder.experiment.' + address.partition(':')[0], *more)}"


def imported_by(notebook: Path) -> list[str]:
    """The modules of hotorder that a notebook imports."""
    found = re.findall(r"from (hotorder[\w.]*) import ([\w, ]+)", notebook.read_text())
    names = {f"{parent}.{name.strip()}" for parent, listed in found for name in listed.split(",")}
    return sorted({*names, *dict(found)} & _imports().modules)


@cache
def _digest(*modules: str) -> str:
    used = set(modules).union(*map(_imports().find_upstream_modules, modules)) - REGISTRIES
    digest = hashlib.sha1(tools.version().encode())
    # Of the registries, only the entries of these modules count.
    methods = [*PREDICTORS.values(), *PROJECTORS.values()]
    digest.update(repr([method for method in methods if method.module in used]).encode())
    for module in sorted(used):
        source = _package().joinpath(*module.split(".")[1:])
        source = source / "__init__.py" if source.is_dir() else source.with_suffix(".py")
        for path in sorted(source.parent.glob(f"{source.stem}.*")):  # and its data files
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


@cache
def _imports() -> grimp.ImportGraph:
    return grimp.build_graph("hotorder", cache_dir=None)


def _package() -> Path:
    return Path(__file__).parents[1]
