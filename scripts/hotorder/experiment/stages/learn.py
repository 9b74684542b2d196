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
from hotorder.predict.learned.model import checksums_of, common


def collect(builds: Path, counts: Path, found: Path) -> None:
    """Save the examples of one program, and the checksums of all its functions."""
    built, truth = Builds.load(builds), Counts.load(counts)
    levels, checksums = [], set[int]()
    for level in truth.digests if truth.inputs else ():
        module = read_module(built.bitcode(level), PREDICTORS["learned"].detail)
        checksums |= checksums_of(module)
        if functions := list(examples(module, to_arrays(module, truth.counters(level)))):
            # A large program counts for more than a small one, but does not drown it.
            # O0 counts double, as the other levels are much alike.
            weight = (2 if level == "O0" else 1) / len(functions) ** 0.5
            levels.append(joined(functions).weighted(weight))
    arrays = joined(levels)._asdict() if levels else {}
    np.savez_compressed(found, allow_pickle=False, defined=sorted(checksums), **arrays)


def by_family(
    found: list[Path], families: list[str]
) -> tuple[dict[str, Examples], dict[str, set[int]]]:
    """Each family's examples and checksums. A function that several share is not trained on."""
    parts, checksums = defaultdict(list), defaultdict[str, set[int]](set)
    for path, family in zip(found, families, strict=True):
        with np.load(path) as file:
            checksums[family].update(file["defined"].tolist())
            if "matrix" in file:
                parts[family].append(Examples(*(file[field] for field in Examples._fields)))
    shared = list(common(checksums))
    whole = {family: joined(part) for family, part in parts.items()}
    own = {f: each.weighted(1.0 - np.isin(each.checksums, shared)) for f, each in whole.items()}
    own = {family: each for family, each in own.items() if each.stakes.any()}
    if not own:
        raise HotorderError("nothing to train on: no family ran a branch in code of its own")
    return own, checksums
