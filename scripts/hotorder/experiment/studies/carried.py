"""The branch weights that LLVM itself carries through O3, scored beside our projectors.

docs/studies.md describes both studies: at the end of the pipeline, and after each of its passes.
"""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from hotorder.core.cfg import Detail, Module
from hotorder.core.profile import Profile, Profiles
from hotorder.experiment.artifacts import Builds, Cell, Counts, Estimates, flatten
from hotorder.experiment.stages.score import KEY, scored_rows
from hotorder.flow.propagate import propagate
from hotorder.llvm.read import read_module
from hotorder.project import PROJECTORS
from hotorder.project.driver import completed, run_projector

ALONG = ("histogram", "provenance")
NO_CAP = 1e-12
"""The predictor takes no loop to make more than 33 trips. Real weights may."""

type Estimated = Iterable[tuple[str, str, Module, Profiles]]
"""A heuristic, a build, its functions and their estimate."""


def score_carried(builds: Builds, counts: Counts) -> pd.DataFrame:
    return _rows(_at_the_end(builds, counts) if "O3" in counts.digests else (), builds, counts)


def score_walk(builds: Builds, counts: Counts) -> pd.DataFrame:
    return _rows(_after_each_pass(builds, counts) if counts.digests else (), builds, counts)


def _at_the_end(builds: Builds, counts: Counts) -> Estimated:
    reference, target = (_read(builds, name, tuple(PROJECTORS)) for name in ("O0", "O3"))
    profiles, bare = counts.training("O0", reference, contexts=True), _without_weights(target)
    yield "carried", "O3", target, _carried(target)
    for name in PROJECTORS:
        yield name, "O3", target, _project(name, reference, profiles, bare)
    yield "provenance+carried", "O3", target, _project("provenance", reference, profiles, target)


def _after_each_pass(builds: Builds, counts: Counts) -> Estimated:
    start = previous = _read(builds, "O0", ALONG)
    profiles = counts.training("O0", start, contexts=True)
    latest = dict.fromkeys(ALONG, profiles)
    for build in list(counts.digests)[1:]:
        target = _read(builds, build, ALONG)
        yield "carried", build, target, _carried(target)
        target = _without_weights(target)
        for name in ALONG:
            latest[name] = _project(name, previous, latest[name], target)
            yield f"{name}, step by step", build, target, latest[name]
            yield f"{name}, directly", build, target, _project(name, start, profiles, target)
        previous = target


def _read(builds: Builds, build: str, projectors: tuple[str, ...]) -> Module:
    detail = Detail.PROBABILITIES
    for name in projectors:
        detail |= PROJECTORS[name].detail
    return read_module(builds.bitcode(build), detail)


def _carried(module: Module) -> Profiles:
    """What LLVM's block frequencies rest on: its weights, and its guess where it has none."""
    return {name: propagate(f, f.probabilities, NO_CAP) for name, f in module.items()}


def _without_weights(module: Module) -> Module:
    return {name: replace(function, weights=()) for name, function in module.items()}


def _project(name: str, reference: Module, profiles: Profiles, target: Module) -> Profiles:
    projected = run_projector(PROJECTORS[name], reference, profiles, target)
    return completed(projected, target, lambda: {n: Profile.zero(f) for n, f in target.items()})


def _rows(estimated: Estimated, builds: Builds, counts: Counts) -> pd.DataFrame:
    """The rows of the functions that O0 has too."""
    estimates: dict[str, Estimates] = {}
    for heuristic, build, module, profiles in estimated:
        estimates.setdefault(heuristic, {})[Cell("O0", build)] = flatten(profiles, module)
    frames = [frame[frame["paired"]] for frame, _ in scored_rows(builds, counts, estimates)]
    return pd.concat(frames) if frames else pd.DataFrame(columns=KEY)
