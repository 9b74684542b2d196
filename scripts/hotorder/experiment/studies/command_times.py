"""What each command and its API function cost on a real program, beside compiling that."""

import shlex
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import pandas as pd

from hotorder import api
from hotorder.core.errors import HotorderError
from hotorder.experiment.clock import timed
from hotorder.experiment.runs import staged
from hotorder.experiment.stages.leave_out import buildable
from hotorder.experiment.studies import native
from hotorder.experiment.studies.application import write_database
from hotorder.experiment.studies.interfaces import BothWays, costs
from hotorder.experiment.suites.program import Recipe, Run
from hotorder.llvm import tools
from hotorder.llvm.build import at_level

TRAINING = ["-O2", "-fprofile-generate"]


def measure(recipe: Recipe, run: Run, model: Path) -> pd.DataFrame:
    """`clang s` is the time of the build with `TRAINING`, which PGO needs in any case."""
    if run.stdin or run.status:
        raise HotorderError("the first run must need no standard input, and end with status 0")
    model, (recipe, _) = model.absolute(), buildable(recipe)
    # With the headers that the workflow's builds find, but without the cost of their line tables.
    commands = [at_level(command, "-O2").with_flags("-g0") for command in recipe.commands]
    recipe = recipe._replace(commands=commands)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _, compiling = timed(partial(native.build, recipe, TRAINING, folder / "app"))
        native.seconds([folder / "app"], run, LLVM_PROFILE_FILE=str(folder / "raw"))
        tools.run("llvm-profdata", "merge", folder / "raw", "-o", folder / "profdata")
        build = write_database(commands, folder)
        with staged(run, 1) as (place, _), chdir(place):
            rows = [*costs(_making(recipe, run, build, model, folder))]
        rows += costs(_on_profiles(folder))
        rows += costs(_on_the_build(build, model, folder))
    return pd.DataFrame(rows).assign(**{"clang s": compiling, "files": len(commands)})


def _making(
    recipe: Recipe, run: Run, build: Path, model: Path, folder: Path
) -> dict[str, BothWays]:
    """Each job leaves a file for later ones."""
    old, new, truth, guess = (folder / name for name in ("O0.bc", "O2.bc", "truth", "guess"))
    api.build(build, "O2", new)
    linking = f"--ldflags={shlex.join(recipe.ldflags)}"
    return {
        "build": (partial(api.build, build, "O0", old), ["build", "-O0", "-o", old, build]),
        "profile": (
            partial(api.profile, old, run.args, recipe.ldflags),
            ["profile", old, "-o", truth, linking, "--", *run.args],
        ),
        "predict": (
            partial(api.predict, old, model=model),
            ["predict", old, "--model", model, "-o", guess],
        ),
    }


def _on_profiles(folder: Path) -> dict[str, BothWays]:
    old, new, truth, guess, out = (folder / n for n in ("O0.bc", "O2.bc", "truth", "guess", "out"))
    measured, predicted, page = api.load(truth), api.load(guess), folder / "page.html"
    return {
        "project": (
            partial(api.project, old, measured, new),
            ["project", old, truth, new, "-o", out],
        ),
        "score": (partial(api.score, measured, predicted), ["score", truth, guess]),
        "explain": (
            partial(api.explain, old, measured, predicted, page),
            ["explain", old, truth, guess, "-o", page],
        ),
        "annotate": (
            partial(api.annotate, old, measured, out),
            ["annotate", old, truth, "-o", out],
        ),
        "merge": (partial(api.merge, [measured] * 2), ["merge", truth, truth, "-o", out]),
        "show": (partial(api.load, truth), ["show", truth]),
    }


def _on_the_build(build: Path, model: Path, folder: Path) -> dict[str, BothWays]:
    """`refresh` finds every file in the cache that the API's `snapshot` leaves."""
    profile, snapshot, out, cache = (folder / n for n in ("profdata", "s.hotorder", "out", "cache"))
    options: list[str | Path] = ["-j1", "--model", model, "-o", out]
    return {
        "snapshot": (
            partial(api.snapshot, profile, build, snapshot, jobs=1, cache=cache),
            ["snapshot", profile, "--build", build, "-j1", "--no-cache", "-o", snapshot],
        ),
        "refresh": (
            partial(api.refresh, snapshot, None, build, out, model=model, jobs=1, cache=cache),
            ["refresh", snapshot, "--new", build, "--cache", cache, *options],
        ),
        "predict BUILD": (
            partial(api.predict_build, build, out, model=model, jobs=1, cache=False),
            ["predict", build, "--no-cache", *options],
        ),
        "show --lines": (partial(api.hot_lines, snapshot), ["show", snapshot, "--lines"]),
    }
