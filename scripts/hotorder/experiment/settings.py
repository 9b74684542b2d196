"""What the Snakefile asks before any job runs: which suite, programs and heuristics to use."""

import math
import os
import re
import shlex
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import tagged
from hotorder.experiment.dependencies import portable
from hotorder.experiment.named_runs import DEFAULT, Choices
from hotorder.experiment.suites import open_suite
from hotorder.experiment.suites.program import Suite
from hotorder.experiment.yaml_files import check, read_yaml
from hotorder.llm.options import model_name
from hotorder.llvm import tools
from hotorder.llvm.build import LEVELS, is_pipeline
from hotorder.predict import PREDICTORS, SHIPPED_MODEL
from hotorder.project import PROJECTORS

FETCHED_CBENCH = "resources/cBench"
THESIS_LLVM = "18.1.8"
CBENCH_SHARES = 7
RESERVED = {"benchmark", "generated", "reference", "stale"}
"""The folders of results/ that are no suite's."""
PLACEHOLDER = re.compile(r"[{}]|<[a-z][a-z0-9_]*>")


def reading_groups() -> dict[str, list[str]]:
    """The heuristics of one kind that read the same of the IR, by the shortest of their names."""
    groups = defaultdict(list)
    for name, method in (PREDICTORS | PROJECTORS).items():
        groups[name in PREDICTORS, method.detail, name == "learned"].append(name)
    return {re.sub(r"\W", "_", min(names, key=len)): names for names in groups.values()}


class Settings:
    """The checked configuration. `root` is the folder of the Snakefile.

    A suite is opened only when a job asks about it, so `fetch_cbench` needs no copy of cBench.
    """

    def __init__(self, config: dict[str, Any], root: Path) -> None:
        check(config, root / "workflow/schemas/config.schema.yaml", "config")
        self._config = config
        self.limits = {name: int(value) for name, value in config["limits"].items()}
        self._locations = {path.stem: path for path in (root / "config/suites").glob("*.yaml")}
        self._locations["cbench"] = Path(config["cbench"] or FETCHED_CBENCH).expanduser()
        present = config["cbench"] or self._locations["cbench"].is_dir()
        self.suite: str = config["suite"] or ("cbench" if present else "open")
        if self.suite not in self._locations:
            self.suite = self._add_manifest(Path(self.suite).expanduser())
        self.open = cache(self._open)
        self.build_stamp = cache(lambda suite, program: self.open(suite).build_stamp(program))
        self.model = Path(portable(Path(config["learned_model"] or SHIPPED_MODEL).expanduser()))
        heuristics = _chosen("heuristics", config["heuristics"], [*PREDICTORS, *PROJECTORS])
        self.predictors = [name for name in heuristics if name in PREDICTORS]
        self.projectors = [name for name in heuristics if name in PROJECTORS]
        tools.require("clang", "opt", "llvm-link")
        self.passes = _passes(config["passes"], read_yaml(root / "config/passes.yaml"))
        self.pipelines = _pipelines(config["pipelines"] or {}, [*LEVELS, *self.passes])
        self.run = "" if config["run"] is None else str(config["run"])
        if self.run == DEFAULT:
            raise HotorderError(f"config: run: the name {DEFAULT} is kept for the default settings")
        self._default_limits = read_yaml(root / "config/config.yaml")["limits"]

    @property
    def shared(self) -> str:
        """The folder, within a suite's, of the builds and counts that all runs of an LLVM share."""
        return "." if tools.version() == THESIS_LLVM else f"llvm-{tools.version()}"

    @property
    def parts(self) -> dict[str, str]:
        """For each kind of build, its folder. Each list of passes or pipelines has its own."""
        passes = tagged("passes", self.passes) if self._config["passes"] else "passes"
        return {"levels": "levels", "passes": passes, "pipelines": tagged("own", self.pipelines)}

    def shares(self, suite: str, part: str) -> int:
        """Among how many jobs a program's runs are dealt out. With 0, one job does it all."""
        count = int(self._config["shares"] or (CBENCH_SHARES if suite == "cbench" else 1))
        count = count if part == "levels" else math.ceil(count / 2)
        return count if count > 1 else 0

    @property
    def heuristics_by_part(self) -> dict[str, list[str]]:
        """The folders of builds that are scored, and with what. A pass has no predictor's cell."""
        every = self.predictors + self.projectors
        own = {self.parts["pipelines"]: every} if self.pipelines else {}
        return {"levels": every, self.parts["passes"]: self.projectors, **own}

    def choices(self, suite: str) -> Choices:
        model = self._config["learned_model"]
        given = {
            "llvm": tools.version() != THESIS_LLVM and tools.version(),
            "programs": sorted({*self._selected(suite)}),
            "heuristics": sorted({*self._config["heuristics"]}),
            "passes": sorted({*self._config["passes"]}),
            "pipelines": self.pipelines,
            "learned_model": model and str(self.model),
            "llm": suite == self.suite and model_name(self._config["llm"]),
            "limits": self.limits != self._default_limits and self.limits,
        }
        return {key: value for key, value in given.items() if value}

    def location(self, suite: str) -> str:
        return portable(self._locations[suite])

    def programs(self, suite: str) -> list[str]:
        default = self.open(suite).selection
        return list(dict.fromkeys(self._selected(suite) or default))

    def families(self, suite: str) -> dict[str, str]:
        return {program: self.open(suite).family(program) for program in self.programs(suite)}

    def training(self, suite: str) -> dict[str, str]:
        """The family of each program to train on, those outside the default selection too."""
        chosen = _chosen("programs", self._selected(suite), self.open(suite).programs)
        return {program: self.open(suite).family(program) for program in chosen}

    def describe(self, suite: str) -> dict[str, Any]:
        """The choices and the checksums behind a suite's results, with no path of this machine."""
        if suite not in self._locations:
            return {"choices": self.choices(suite)}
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
            "choices": self.choices(suite),
            "shared": self.shared,
            "parts": list(self.heuristics_by_part),
            "heuristics": self.predictors + self.projectors,
            "passes": list(self.passes),
            "limits": self.limits,
            "programs": programs,
        }

    def twin(self, suite: str, program: str) -> str:
        """The first program with the same sources and flags, whose builds serve both."""
        stamp = self.build_stamp(suite, program)
        return next(p for p in self.open(suite).programs if self.build_stamp(suite, p) == stamp)

    def _open(self, name: str) -> Suite:
        if name == "cbench" and not self._locations[name].is_dir():
            raise HotorderError(
                f"there is no folder {self._locations[name]}; name your copy of cBench with "
                "--config cbench=DIR, or run `snakemake fetch_cbench`"
            )
        suite = open_suite(self._locations[name])
        _chosen("programs", self._selected(name), suite.programs)
        for word in filter(PLACEHOLDER.search, [name, *suite.programs]):
            raise HotorderError(f"rename {word!r}: Snakemake would take it for a pattern")
        return suite

    def _selected(self, suite: str) -> list[str]:
        return list(self._config["programs"]) if suite == self.suite else []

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


def _passes(names: list[str], listed: dict[str, list[str]]) -> dict[str, list[str]]:
    """Those of config/passes.yaml, and any other that is named and that `opt` has."""
    others = [name for name in names if name not in listed]
    for name in others:
        if not re.fullmatch(r"[\w-]+", name) or _refusal(name):
            raise HotorderError(
                f"config: passes: {name!r} is not one of opt's passes, nor in config/passes.yaml"
            )
    chosen = {name: steps for name, steps in listed.items() if name in names or not names}
    return chosen | {name: [name] for name in sorted(others)}


def _pipelines(pipelines: dict[str, str], taken: list[str]) -> dict[str, str]:
    for name, level in pipelines.items():
        if why := "a level or a pass has that name" if name in taken else _refusal(level):
            raise HotorderError(f"config: pipelines: {name}: {why}")
    return pipelines


def _refusal(level: str) -> str:
    """What LLVM has against a pipeline or a line of flags, when it is tried on an empty file."""
    try:
        if level in LEVELS:
            return f"{level} is a level already"
        if is_pipeline(level):
            tools.run("opt", f"-passes=module({level})", "-disable-output", os.devnull)
        else:
            tools.run("clang", *shlex.split(level), "-fsyntax-only", "-xc", os.devnull)
    except (HotorderError, ValueError) as error:
        return str(error)
    return ""


def _chosen(key: str, names: list[str], known: list[str]) -> list[str]:
    """A selection by list, in which the empty list means all."""
    if unknown := [name for name in names if name not in known]:
        raise HotorderError(f"config: {key}: {unknown[0]!r} is not one of {', '.join(known)}")
    return [name for name in known if name in names or not names]
