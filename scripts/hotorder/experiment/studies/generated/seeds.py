"""From a seed to its programs, its scores, and the smallest programs that fail as they do."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from hotorder.experiment.studies.generated.edits import choose_edits, edit
from hotorder.experiment.studies.generated.oracles import (
    Projection,
    Refresh,
    check_projection,
    check_refresh,
)
from hotorder.experiment.studies.generated.programs import generate
from hotorder.experiment.studies.generated.shrink import shrink
from hotorder.experiment.studies.generated.syntax import Program


def versions(seed: int) -> tuple[Program, Program]:
    """The seed's program before and after its edits. `str` gives the source of each."""
    program = generate(seed)
    return program, edit(program, choose_edits(seed), seed)


def score_projection(seed: int, folder: Path | None = None) -> Projection:
    return check_projection(generate(seed), folder)


def score_refresh(seed: int, folder: Path | None = None) -> Refresh:
    return check_refresh(*versions(seed), folder)


def shrink_projection(seed: int, tries: int = 300) -> Program:
    """A smaller program whose projection fails as that of the seed's does."""
    fails = _failing_like(score_projection(seed))
    return shrink(generate(seed), lambda program: fails(check_projection(program)), tries)


def shrink_refresh(
    seed: int, tries: int = 300, model: Path | None = None
) -> tuple[Program, Program]:
    """Two smaller versions, with fewer edits, whose refresh fails as that of the seed's does."""
    check = partial(check_refresh, model=model)
    fails, old, edits = _failing_like(check(*versions(seed))), generate(seed), choose_edits(seed)
    for name in choose_edits(seed):
        fewer = [other for other in edits if other != name]
        if fails(check(old, edit(old, fewer, seed))):
            edits = fewer
    old = shrink(old, lambda each: fails(check(each, edit(each, edits, seed))), tries)
    return old, edit(old, edits, seed)


def _failing_like(first: Projection | Refresh) -> Callable[[Projection | Refresh], bool]:
    """With an error that starts with the same words, or with at least half the shortfall."""
    cause, least = first.error.split()[:4], max(first.shortfall / 2, 0)
    return lambda result: result.error.split()[:4] == cause and result.shortfall > least
