"""Which of the decisions that LLVM takes from a predicted profile gain time, and which lose it.

Each build lets LLVM act on more of the profile. Its remarks say what it then decided, and
Callgrind counts exactly what that does to a run.
"""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from hotorder.core.errors import HotorderError
from hotorder.experiment.clock import in_rounds
from hotorder.experiment.studies import native
from hotorder.experiment.studies.stale_speed import code_size
from hotorder.experiment.suites.program import Recipe, Run
from hotorder.formats import profdata
from hotorder.llvm import clang, tools
from hotorder.llvm.compilers import toolchain_of
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.predict.driver import with_model
from hotorder.refresh.builds import compiling
from hotorder.refresh.counts import zero_record
from hotorder.refresh.from_prediction import WARM, stage_of_prediction

_NO_HEAT = (f"-profile-summary-hot-count={2**62}", "-profile-summary-cold-count=0")
BUILDS: dict[str, tuple[str, Sequence[str]]] = {
    "none": ("", ()),
    "no weights": ("warm", ()),
    "weights": ("everywhere", _NO_HEAT),
    "weights and heat": ("everywhere", ()),
    "predicted": ("predicted", ()),
}
"""The profile of each, and LLVM's options."""
REMARKS = {"inlined": "inline", "vectorized": "loop-vectorize", "unrolled": "loop-unroll"}
EVENTS = {"instructions": "totals: ", "taken branches": "(?:jump|jcnd)=", "calls": "calls="}
"""How Callgrind's lines begin."""
EVERY = 7
"""One input in so many is timed."""


def build(recipe: Recipe, run: Run, model: Path, folder: Path) -> pd.DataFrame:
    """A row of counts for each of `BUILDS`, whose executables are left in `folder`."""
    if not (valgrind := shutil.which("valgrind")):
        raise HotorderError("valgrind is not on PATH, and this study counts instructions with it")
    folder.mkdir()
    with tempfile.TemporaryDirectory() as name:
        scratch, rows = Path(name), []
        _write_profiles(recipe, model, scratch)
        modules = [*_unoptimized(recipe, scratch)]
        linking = native.link_flags(recipe)
        for build_name, (profile, options) in BUILDS.items():
            flags = ["-O2", f"-Rpass={'|'.join(REMARKS.values())}"]
            flags += [f"-fprofile-use={scratch / profile}"] if profile else []
            flags += [word for option in options for word in ("-mllvm", option)]
            executable = folder.absolute() / build_name
            log = tools.run("clang++", *flags, *modules, *linking, "-o", executable).stderr
            rows.append(
                {"build": build_name, "size": code_size(executable)}
                | {what: log.count(f"[-Rpass={name}]") for what, name in REMARKS.items()}
                | _events(valgrind, executable, run, scratch / "callgrind")
            )
    return pd.DataFrame(rows)


def time(program: str, runs: Sequence[Run], folder: Path, rounds: int) -> pd.DataFrame:
    rows = []
    for number, name in in_rounds(BUILDS, rounds):
        seconds = sum(native.seconds([folder.absolute() / name], run) for run in runs[::EVERY])
        rows.append((program, name, number, seconds))
    return pd.DataFrame(rows, columns=["program", "build", "round", "seconds"])


def _write_profiles(recipe: Recipe, model: Path, folder: Path) -> None:
    toolchain = toolchain_of([command.with_flags("-O2") for command in recipe.commands])
    method = with_model(PREDICTORS[DEFAULT_PREDICTOR], model)
    with compiling(1) as compiler:
        for name in ("predicted", "everywhere"):
            stage = stage_of_prediction(toolchain, method, compiler, name == "everywhere")
            profdata.write(stage.profile, folder / name)
    warm = {function.key: zero_record(function, WARM) for function in stage.build.functions}
    profdata.write(stage.profile._replace(records=warm), folder / "warm")


def _unoptimized(recipe: Recipe, folder: Path) -> Iterator[Path]:
    """The front end's work is the same for all builds."""
    flags = ["-O2", "-w", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
    for number, command in enumerate(recipe.commands):
        clang.run(command, *flags, "-o", str(module := folder / f"{number}.bc"))
        yield module


def _events(valgrind: str, executable: Path, run: Run, output: Path) -> dict[str, int]:
    options = ["--tool=callgrind", "--collect-jumps=yes", "--dump-instr=yes"]
    native.seconds([valgrind, *options, f"--callgrind-out-file={output}", executable], run)
    text = output.read_text(errors="replace")
    return {
        event: sum(map(int, re.findall(rf"^{start}(\d+)", text, re.MULTILINE)))
        for event, start in EVENTS.items()
    }
