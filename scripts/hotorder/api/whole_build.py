"""The functions on a project's own build and the profiles that its compiler reads."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from hotorder.api.arguments import Pathname, checked_weights, known, paths_of, predictor
from hotorder.core.errors import HotorderError
from hotorder.core.files import protect
from hotorder.llvm.compile_commands import database_in
from hotorder.predict import DEFAULT_PREDICTOR
from hotorder.refresh.report import KINDS, HotLine, Report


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

    kind = kind and known("kind", kind, {name: name for name in KINDS})
    given = Input(paths_of(profile), paths_of(binary), predictor(method, model), kind)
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

    given = Input(paths_of(profile), paths_of(binary))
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

    paths, weights = [*map(Path, snapshots)], checked_weights(weights, len(snapshots))
    protect(Path(output), paths)
    snapshot_file.save(merged([*map(snapshot_file.load, paths)], weights), Path(output))


def hot_lines(profile: Pathname, build: Pathname | None = None, most: int = 20) -> list[HotLine]:
    """The source lines that ran most often. A snapshot needs its `build` only for their text."""
    from hotorder.refresh.hot_lines import hottest_lines
    from hotorder.refresh.inputs import Input

    with _compiling(None, True, lambda done, total: None) as compiler:
        return hottest_lines(Input([Path(profile)]), Path(build) if build else None, most, compiler)


def _compiling(
    jobs: int | None, cache: Pathname | bool, progress: Callable[[int, int], object]
) -> AbstractContextManager[Any]:
    from hotorder.refresh.builds import compiling
    from hotorder.refresh.cache import default_folder

    folder = (default_folder() if cache else None) if isinstance(cache, bool) else Path(cache)
    return compiling(jobs or len(os.sched_getaffinity(0)), folder, progress)
