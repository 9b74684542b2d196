"""What callers give, checked and in the form that the rest of the package takes."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.method import Method
from hotorder.predict import PREDICTORS
from hotorder.predict.driver import with_model

type Pathname = str | os.PathLike[str]


def paths_of(given: Pathname | Sequence[Pathname]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [*map(Path, given)]


def checked_weights(weights: Sequence[float] | None, profiles: int) -> Sequence[float]:
    weights = [1] * profiles if weights is None else weights
    if not profiles or len(weights) != profiles:
        raise HotorderError("merging takes one or more profiles, and as many weights")
    if not all(0 < weight < math.inf for weight in weights):
        raise HotorderError("a weight must be a number above 0")
    return weights


def predictor(method: str, model: Pathname | None) -> Method:
    return with_model(known("predictor", method, PREDICTORS), Path(model) if model else None)


def known[Item](kind: str, name: str, known: Mapping[str, Item]) -> Item:
    if name not in known:
        raise HotorderError(f"there is no {kind} {name!r}; choose from {', '.join(known)}")
    return known[name]
