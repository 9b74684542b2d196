"""Training the learned predictor on the true counts of a suite, at every level."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.llvm.layout import to_arrays
from hotorder.llvm.read import read_module
from hotorder.predict import PREDICTORS
from hotorder.predict.learned.examples import Examples, examples, joined
from hotorder.predict.learned.model import common, signature


def collect(builds: Path, counts: Path, found: Path) -> None:
    """Save the examples of one program, and the marks of all its functions."""
    built, truth = Builds.load(builds), Counts.load(counts)
    levels, marks = [], set[int]()
    for level in truth.digests if truth.inputs else ():
        module = read_module(built.bitcode(level), PREDICTORS["learned"].detail)
        marks |= signature(module)
        if functions := list(examples(module, to_arrays(module, truth.counters(level)))):
            # A large program counts for more than a small one, but does not drown it.
            # O0 counts double, as the other levels are much alike.
            weight = (2 if level == "O0" else 1) / len(functions) ** 0.5
            levels.append(joined(functions).weighted(weight))
    arrays = joined(levels)._asdict() if levels else {}
    np.savez_compressed(found, allow_pickle=False, signature=sorted(marks), **arrays)


def by_family(
    found: list[Path], families: list[str]
) -> tuple[dict[str, Examples], dict[str, set[int]]]:
    """The examples and the marks of each family. A function of several families weighs nothing."""
    parts, marks = defaultdict(list), defaultdict[str, set[int]](set)
    for path, family in zip(found, families, strict=True):
        with np.load(path) as file:
            marks[family].update(file["signature"].tolist())
            if "matrix" in file:
                parts[family].append(Examples(*(file[field] for field in Examples._fields)))
    shared = list(common(marks))
    whole = {family: joined(part) for family, part in parts.items()}
    own = {f: each.weighted(1.0 - np.isin(each.marks, shared)) for f, each in whole.items()}
    own = {family: each for family, each in own.items() if each.stakes.any()}
    if not own:
        raise HotorderError("nothing to train on: no family ran a branch in code of its own")
    return own, marks
