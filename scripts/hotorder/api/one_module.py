"""The functions on one module of IR and its profiles."""

import math
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hotorder.api.arguments import Pathname, checked_weights, known, paths_of, predictor
from hotorder.core import profile_file
from hotorder.core.cfg import Detail
from hotorder.core.errors import HotorderError
from hotorder.core.files import write_text
from hotorder.core.profile import Profiles, align, is_per_call, total
from hotorder.explain.branches import Miss, as_csv, ranked
from hotorder.llvm.build import LEVELS
from hotorder.llvm.read import read_module
from hotorder.match.functions import require_related
from hotorder.predict import DEFAULT_PREDICTOR
from hotorder.predict.driver import run_predictor
from hotorder.project import DEFAULT_PROJECTOR, PROJECTORS
from hotorder.project.driver import FALLBACK, completed, names_that_ran, run_projector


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

    known("level", level, LEVELS)
    build_module(paths_of(sources), level, Path(output), cflags, len(os.sched_getaffinity(0)))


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
    return run_predictor(predictor(method, model), Path(module))


def project(
    reference: Pathname, profiles: Profiles, target: Pathname, method: str = DEFAULT_PROJECTOR
) -> Profiles:
    """Carry the profile of one build of a program over to another build of it."""
    projector = known("projector", method, PROJECTORS)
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
    weights = checked_weights(weights, len(profiles))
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
