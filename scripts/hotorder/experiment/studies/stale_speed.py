"""What each kind of profile is worth in run time and in size."""

import resource
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from hotorder import api
from hotorder.core.errors import HotorderError
from hotorder.experiment.clock import in_rounds
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.releases import Pair
from hotorder.llvm import tools
from hotorder.llvm.build import optimize

PROFILES = ("none", "learned", "stale", "refreshed", "fresh", "fresh CS-PGO")
BASELINES = {
    **dict.fromkeys(PROFILES, ("none", "fresh")),
    **dict.fromkeys(("front end, unconverted", "front end"), ("none", "fresh")),
    **dict.fromkeys(("from -Os, unconverted", "from -Os", "GCC"), ("none", "fresh")),
    **dict.fromkeys(("CS, unconverted", "CS"), ("none", "fresh CS-PGO")),
    **dict.fromkeys(
        ("newer clang, unconverted", "newer clang", "newer clang, fresh"),
        ("newer clang, none", "newer clang, fresh"),
    ),
    **dict.fromkeys(
        ("samples, unconverted", "samples, salvaged", "samples", "samples, fresh"),
        ("newer clang, none", "samples, fresh"),
    ),
}
"""For each build that is reported, the one without a profile and the one with a fresh profile.

Those after `PROFILES` come from `conversions`."""


def build(
    pair: Pair, program: Application, profiles: Mapping[str, Path], model: Path, builds: Path
) -> None:
    """The new release once with each of `PROFILES`, given the stale, refreshed and fresh ones."""
    builds.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        scratch, fresh = Path(folder), profiles["fresh"]
        program.build(builds / "none")
        replace(program, sources=_annotated(program, model, scratch)).build(builds / "learned")
        counting = program.build(scratch / "cs", _using(fresh), "-fcs-profile-generate")
        program.train(counting, pair["train"], both := scratch / "cs.profdata", fresh)
        for name, profile in {**profiles, "fresh CS-PGO": both}.items():
            program.build(builds / name, _using(profile))


def time(
    library: str, pair: Pair, program: Application, folders: Sequence[Path], rounds: int
) -> pd.DataFrame:
    """The user time of each build in each round."""
    builds = {path.name: path for folder in folders for path in sorted(folder.glob("[!.]*"))}
    expected = program.run(builds["none"], pair["test"]).stdout
    sizes = {name: code_size(path) for name, path in builds.items()}
    rows = []
    for number, name in in_rounds(builds, rounds):
        start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        output = program.run(builds[name], pair["test"]).stdout
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start
        if output != expected:
            raise HotorderError(f"{library} prints something else with the {name} profile")
        rows.append((library, name, number, round(seconds, 6), sizes[name]))
    return pd.DataFrame(rows, columns=["library", "profile", "round", "seconds", "bytes"])


def _using(profile: Path) -> str:
    return f"-fprofile-use={profile.absolute()}"


def _annotated(program: Application, model: Path, folder: Path) -> list[str]:
    """Each source as bitcode that is not optimized yet, with the `learned` predictor's weights."""
    modules = []
    for number, source in enumerate(program.sources):
        modules.append(str(module := folder / f"{number}.bc"))
        flags = [*program.flags, "-w", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
        tools.run(program.compiler, *flags, source, "-o", module, cwd=program.folder)
        optimize(module, ["mem2reg"], module)
        api.annotate(module, api.predict(module, "learned", model), module)
    return modules


def code_size(executable: Path) -> int:
    sections = map(str.split, tools.run("llvm-size", "-A", executable).stdout.splitlines())
    return sum(int(fields[1]) for fields in sections if fields and fields[0].startswith(".text"))
