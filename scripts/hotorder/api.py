"""hotorder from Python. Each function does what the command of its name does.

Bad input raises `HotorderError`, and a file that cannot be opened `OSError`. docs/api.md has an
example.
"""

import math
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from hotorder.core import profile_file
from hotorder.core.cfg import Detail
from hotorder.core.errors import HotorderError
from hotorder.core.files import protect, write_text
from hotorder.core.method import Method
from hotorder.core.profile import Kind, Profile, Profiles, Scope, align, is_per_call, total
from hotorder.explain.branches import Miss, as_csv, ranked
from hotorder.llvm.build import LEVELS
from hotorder.llvm.compile_commands import database_in
from hotorder.llvm.read import read_module
from hotorder.match.functions import require_related
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.predict.driver import run_predictor, with_model
from hotorder.project import DEFAULT_PROJECTOR, PROJECTORS
from hotorder.project.driver import FALLBACK, completed, names_that_ran, run_projector
from hotorder.refresh.report import KINDS, HotLine, Outcome, Report, Sampling, Shares

__all__ = [
    "HotLine",
    "HotorderError",
    "Kind",
    "Miss",
    "Outcome",
    "Profile",
    "Profiles",
    "Report",
    "Sampling",
    "Scope",
    "Shares",
    "annotate",
    "build",
    "explain",
    "hot_lines",
    "load",
    "merge",
    "merge_snapshots",
    "predict",
    "predict_build",
    "profile",
    "project",
    "refresh",
    "save",
    "score",
    "snapshot",
]

type Pathname = str | os.PathLike[str]


def load(path: Pathname) -> Profiles:
    """Read a profile file."""
    return profile_file.load(Path(path))


def save(profiles: Profiles, path: Pathname) -> None:
    """Write a profile file, whole or not at all."""
    profile_file.save(profiles, Path(path))


def build(
    sources: Sequence[Pathname] | Pathname, level: str, output: Pathname, cflags: Sequence[str] = ()
) -> None:
    """Compile C or C++ `sources` into one module at `level`: O0, O1, O2, O3 or O3-full.

    A compile_commands.json, or its folder, stands for its files with their flags.
    """
    from hotorder.llvm.whole_program import build_module

    _known("level", level, LEVELS)
    paths = [Path(sources)] if isinstance(sources, str | os.PathLike) else list(map(Path, sources))
    build_module(paths, level, Path(output), cflags, len(os.sched_getaffinity(0)))


def profile(
    module: Pathname, args: Sequence[str] = (), ldflags: Sequence[str] = ()
) -> tuple[Profiles, int]:
    """Run a module once, on this process's streams. Returns its exact counts and exit status."""
    from hotorder.llvm.execute import execute
    from hotorder.llvm.instrument import instrument
    from hotorder.llvm.layout import detailed

    layout = detailed(read_module(Path(module), Detail.CALLS))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # the program may run itself again, as another user
        executable = Path(folder, "a.out")
        size = instrument(Path(module), executable, ldflags, layout)
        status, counters = execute([executable, *args], size, os.environ)
    return layout.profiles(counters), status


def predict(
    module: Pathname, method: str = DEFAULT_PREDICTOR, model: Pathname | None = None
) -> Profiles:
    """Estimate the counts of one call of each function from the IR alone.

    `model` is a file for `learned`. By default it is $HOTORDER_MODEL, or else the shipped one.
    """
    return run_predictor(_predictor(method, model), Path(module))


def predict_build(
    build: Pathname,
    output: Pathname,
    *,
    kind: str | None = None,
    binary: Pathname | None = None,
    method: str = DEFAULT_PREDICTOR,
    model: Pathname | None = None,
    jobs: int | None = None,
    cache: Pathname | bool = True,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Sequence[str]:
    """Write a profile for a compile_commands.json or its folder, with no run.

    The options are those of `refresh`, and for the kind bolt `binary` is the one to be optimized.
    Returns a line for each file that did not compile.
    """
    if (kind == "bolt") != bool(binary):
        raise HotorderError("--kind bolt and --binary go together")
    options: dict[str, Any] = {"kind": kind, "method": method, "model": model, "partial": True}
    options |= {"jobs": jobs, "cache": cache, "progress": progress}
    return refresh([], build, binary or build, output, **options).failures


def project(
    reference: Pathname, profiles: Profiles, target: Pathname, method: str = DEFAULT_PROJECTOR
) -> Profiles:
    """Carry the profile of one build of a program over to another build of it."""
    projector = _known("projector", method, PROJECTORS)
    ran = {name for name, profile in profiles.items() if any(profile.blocks)}
    old = read_module(Path(reference), projector.detail, ran)
    profiles = align(profiles, old, f"the profile is not that of {reference}")
    new = read_module(Path(target), projector.detail, names_that_ran(old, profiles))
    require_related(old, new, f"{target} is another program than {reference}")
    projected = run_projector(projector, old, profiles, new)
    return completed(projected, new, lambda: run_predictor(FALLBACK, Path(target)))


def score(truth: Profiles, estimate: Profiles) -> dict[str, float]:
    """Each metric's mean, in percent, over the `functions` that ran and have a branch.

    `far_off` is of the whole module, and NaN unless both profiles are of a whole run.
    """
    import numpy as np

    from hotorder.core import metrics

    graphs = {name: profile.graph for name, profile in truth.items()}
    estimate = align(estimate, graphs, "the two profiles are not of one build")
    rows = [
        metrics.score(true.graph.blocks, [true.blocks], [estimate[name].ranking])[0, 0]
        for name, true in truth.items()
        if len(true.blocks) > 1 and any(true.blocks)
    ]
    if not rows:
        raise HotorderError("nothing to score: no function with a branch ran in the true profile")
    means = np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan).tolist()
    counts = ([n for p in each.values() for n in p.blocks] for each in (truth, estimate))
    far_off = math.nan if is_per_call(truth) or is_per_call(estimate) else metrics.far_off(*counts)
    scores = dict(zip(metrics.METRICS, means, strict=True))
    return scores | {"far_off": far_off, "functions": len(rows)}


def explain(
    module: Pathname,
    truth: Profiles,
    estimate: Profiles,
    output: Pathname | None = None,
    function: str = "",
) -> list[Miss]:
    """The branches that ran in functions whose names hold `function`, the worst estimated first.

    `output` gets a page of graphs if its name ends in .html, and else the branches as CSV.
    """
    code = read_module(Path(module), Detail.ORIGINS)
    truth = align(truth, code, f"the true profile is not that of {module}")
    estimate = align(estimate, code, f"the estimate is not that of {module}")
    estimate = {name: profile.if_called or profile for name, profile in estimate.items()}
    misses = ranked({name: code[name] for name in code if function in name}, truth, estimate)
    if not misses:
        where = f" in a function whose name holds {function!r}" if function else ""
        raise HotorderError(f"nothing to explain: no branch ran{where}")
    if output and Path(output).suffix.lower() in (".html", ".htm"):
        from hotorder.explain.page import as_html

        write_text(Path(output), as_html(Path(module).name, code, truth, estimate, misses))
    elif output:
        write_text(Path(output), as_csv(misses))
    return misses


def merge(profiles: Sequence[Profiles], weights: Sequence[float] | None = None) -> Profiles:
    """Add up profiles of one build, each multiplied by its weight."""
    weights = _weights(weights, len(profiles))
    graphs = {name: profile.graph for name, profile in profiles[0].items()}
    aligned = [
        align(each, graphs, f"profiles 1 and {number} are not of one build")
        for number, each in enumerate(profiles, start=1)
    ]
    if len(set(map(is_per_call, profiles))) > 1:
        raise HotorderError("a prediction is of one call, and cannot be added to a run's counts")
    sums = {
        name: total([each[name].scaled(w) for each, w in zip(aligned, weights, strict=True)])
        for name in graphs
    }
    for name in (name for name in sums if max(sums[name].blocks) == math.inf):
        raise HotorderError(f"the weighted counts of {name!r} are too large")
    return sums


def annotate(module: Pathname, profiles: Profiles, output: Pathname) -> None:
    """Save a module with its profile as `!prof` metadata, which LLVM's passes then use."""
    from hotorder.llvm import annotate as metadata

    metadata.annotate(Path(module), profiles, Path(output))


def refresh(
    profile: Pathname | Sequence[Pathname],
    old: Pathname | None,
    new: Pathname,
    output: Pathname,
    *,
    kind: str | None = None,
    binary: Pathname | Sequence[Pathname] = (),
    method: str = DEFAULT_PREDICTOR,
    model: Pathname | None = None,
    partial: bool = False,
    min_kept: float = 0,
    max_guessed: float = 100,
    jobs: int | None = None,
    cache: Pathname | bool = True,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Report:
    """From a profile of the `old` build, or a snapshot, write the one that `new` needs.

    Each build is a compile_commands.json or its folder, and `old` is `new` if it is None. `kind` is
    ir, frontend, cs, sample, bolt or lcov, and by default that of the input if clang reads that.
    For bolt, `new` is a binary. `profile` may be one or more recordings of perf, and `binary` names
    the files that they sampled. `method` and `model` predict new code, as in `predict`.
    With `partial`, functions whose records do not
    fit the old build are left out and not refused. It fails, and writes nothing, if less than
    `min_kept` percent of the counts are kept or more than `max_guessed` guessed. `cache` is a
    folder for what was compiled, or whether to use the default one. `progress` is told how many
    files are compiled, by `jobs` compilers at once, and of how many.
    """
    from hotorder.refresh.checks import Tolerances
    from hotorder.refresh.driver import refresh_file
    from hotorder.refresh.inputs import Input

    kind = kind and _known("kind", kind, {name: name for name in KINDS})
    given = Input(_paths(profile), _paths(binary), _predictor(method, model), kind)
    limits, after, result = Tolerances(partial, min_kept, max_guessed), Path(new), Path(output)
    with _compiling(jobs, cache, progress) as compiler:
        if kind == "bolt":
            from hotorder.refresh.bolt_driver import refresh_for_bolt

            return refresh_for_bolt(
                given, Path(old) if old else None, after, result, limits, compiler
            )
        return refresh_file(given, Path(old or new), after, result, limits, compiler)


def snapshot(
    profile: Pathname | Sequence[Pathname],
    build: Pathname,
    output: Pathname,
    *,
    binary: Pathname | Sequence[Pathname] = (),
    partial: bool = False,
    jobs: int | None = None,
    cache: Pathname | bool = True,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> None:
    """Save a profile with what `refresh` needs of its `build`. The options are those of `refresh`.

    A file that does not compile is an error unless `partial`, as its counts would be lost.
    """
    from hotorder.refresh import snapshot_file
    from hotorder.refresh.inputs import Input, take_snapshot

    given = Input(_paths(profile), _paths(binary))
    with _compiling(jobs, cache, progress) as compiler:
        taken = take_snapshot(given, Path(build), compiler, partial)
    sources = {function.source for function in taken[0].build.functions}
    protect(Path(output), [*given.paths, *given.binaries, database_in(Path(build)), *sources])
    if not partial and (failures := [*taken[0].build.failures.values()]):
        raise HotorderError(f"{failures[0]}; --partial does without that file")
    snapshot_file.save(taken, Path(output))


def merge_snapshots(
    snapshots: Sequence[Pathname], output: Pathname, weights: Sequence[float] | None = None
) -> None:
    """Add up snapshots of one build, each multiplied by its weight."""
    from hotorder.refresh import snapshot_file
    from hotorder.refresh.snapshot import merged

    paths, weights = [*map(Path, snapshots)], _weights(weights, len(snapshots))
    protect(Path(output), paths)
    snapshot_file.save(merged([*map(snapshot_file.load, paths)], weights), Path(output))


def hot_lines(profile: Pathname, build: Pathname | None = None, most: int = 20) -> list[HotLine]:
    """The source lines that ran most often. A snapshot needs its `build` only for their text."""
    from hotorder.refresh.hot_lines import hottest_lines
    from hotorder.refresh.inputs import Input

    with _compiling(None, True, lambda done, total: None) as compiler:
        return hottest_lines(Input([Path(profile)]), Path(build) if build else None, most, compiler)


def _paths(given: Pathname | Sequence[Pathname]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [*map(Path, given)]


def _compiling(
    jobs: int | None, cache: Pathname | bool, progress: Callable[[int, int], object]
) -> AbstractContextManager[Any]:
    from hotorder.refresh.builds import compiling
    from hotorder.refresh.cache import default_folder

    folder = (default_folder() if cache else None) if isinstance(cache, bool) else Path(cache)
    return compiling(jobs or len(os.sched_getaffinity(0)), folder, progress)


def _weights(weights: Sequence[float] | None, profiles: int) -> Sequence[float]:
    weights = [1] * profiles if weights is None else weights
    if not profiles or len(weights) != profiles:
        raise HotorderError("merging takes one or more profiles, and as many weights")
    if not all(0 < weight < math.inf for weight in weights):
        raise HotorderError("a weight must be a number above 0")
    return weights


def _predictor(method: str, model: Pathname | None) -> Method:
    return with_model(_known("predictor", method, PREDICTORS), Path(model) if model else None)


def _known[Item](kind: str, name: str, known: Mapping[str, Item]) -> Item:
    if name not in known:
        raise HotorderError(f"there is no {kind} {name!r}; choose from {', '.join(known)}")
    return known[name]
