"""A suite's program as clang alone builds it, and the CPU time of its runs."""

import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment.clock import timed
from hotorder.experiment.runs import ENVIRONMENT, staged
from hotorder.experiment.suites.program import Recipe, Run
from hotorder.llvm import clang, tools
from hotorder.llvm.build import OLD_C


def build(recipe: Recipe, flags: Sequence[str], executable: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        objects = [Path(folder, f"{number}.o") for number in range(len(recipe.commands))]
        for command, output in zip(recipe.commands, objects, strict=True):
            clang.run(command, *OLD_C, *flags, "-w", "-c", "-o", str(output))
        tools.run("clang++", *flags, *objects, *link_flags(recipe), "-o", executable)


def link_flags(recipe: Recipe) -> list[str]:
    own = tools.library_folder()
    return [*recipe.ldflags, "-Wl,--as-needed", f"-L{own}", f"-Wl,-rpath,{own}"]


def seconds(command: Sequence[str | Path], run: Run, **variables: str) -> float:
    """With system time, as the kernel cannot tell it from user time in a short run."""
    with staged(run, run.repeat or 1) as (folder, stdin):
        options = {"cwd": folder, "env": ENVIRONMENT | variables, "stdin": stdin}
        start = partial(subprocess.run, [*command, *run.args], capture_output=True, **options)
        ended, spent = timed(start)
    if ended.returncode != run.status:
        raise HotorderError(f"{command[-1]} ended with status {ended.returncode}")
    return spent
