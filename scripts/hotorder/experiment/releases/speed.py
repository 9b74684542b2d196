"""The second study: what each kind of profile is worth in run time and in size."""

import resource
import tempfile
from pathlib import Path
from random import Random

import pandas as pd

from hotorder import api
from hotorder.core.errors import HotorderError
from hotorder.experiment.releases.program import Pair, Program
from hotorder.experiment.sheets import write_csv
from hotorder.llvm import tools
from hotorder.llvm.build import optimize

PROFILES = ("none", "learned", "stale", "refreshed", "fresh", "fresh CS-PGO")


def build(
    settings: Pair, new: Path, driver: Path, stale: Path, refreshed: Path, fresh: Path, builds: Path
) -> None:
    """The new release once with each of `PROFILES`."""
    program = Program(settings, new, driver)
    builds.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        program.build(builds / "none")
        program.build(builds / "learned", sources=_annotated(program, scratch))
        counting = program.build(scratch / "cs", _using(fresh), "-fcs-profile-generate")
        program.train(counting, both := scratch / "cs.profdata", fresh)
        for name, profile in zip(PROFILES[2:], (stale, refreshed, fresh, both), strict=True):
            program.build(builds / name, _using(profile))


def time(
    pair: str, settings: Pair, new: Path, driver: Path, builds: Path, rounds: int, times: Path
) -> None:
    """Each round runs every build once, in an order of its own, so that noise hits all alike."""
    program, order = Program(settings, new, driver), Random(0)
    expected = program.run(builds / "none", "test")
    sizes = {name: _code_size(builds / name) for name in PROFILES}
    rows = []
    for number in range(rounds):
        for name in order.sample(PROFILES, len(PROFILES)):
            start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            output = program.run(builds / name, "test")
            seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start
            if output != expected:
                raise HotorderError(f"{pair} prints something else with the {name} profile")
            rows.append((pair, name, number, round(seconds, 6), sizes[name]))
    write_csv(
        pd.DataFrame(rows, columns=["library", "profile", "round", "seconds", "bytes"]), times
    )


def _using(profile: Path) -> str:
    return f"-fprofile-use={profile.absolute()}"


def _annotated(program: Program, folder: Path) -> list[Path]:
    """Each source as bitcode that is not optimized yet, with the `learned` predictor's weights."""
    modules = []
    for number, source in enumerate(program.sources):
        modules.append(module := folder / f"{number}.bc")
        flags = [*program.flags, "-w", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
        tools.run(program.compiler, *flags, source, "-o", module, cwd=program.archive)
        optimize(module, ["mem2reg"], module)
        api.annotate(module, api.predict(module, "learned"), module)
    return modules


def _code_size(executable: Path) -> int:
    sections = map(str.split, tools.run("llvm-size", "-A", executable).stdout.splitlines())
    return sum(int(fields[1]) for fields in sections if fields and fields[0].startswith(".text"))
