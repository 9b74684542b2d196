"""The model file, which holds XGBoost's trees in XGBoost's own format.

A model is a committee of members, each of which was trained without some families of programs.
A module is predicted by the members that never saw its code, which is recognized by the checksums
of its functions.

The trees are walked with numpy, because importing XGBoost takes 1.1 s, which is longer than most
predictions do.
"""

import json
import os
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import Graph
from hotorder.core.errors import HotorderError
from hotorder.predict import SHIPPED_MODEL
from hotorder.predict.learned import features, ubjson

VARIABLE = "HOTORDER_MODEL"
ATTRIBUTE = "hotorder"
VERSION = 1
SHARED = 5
"""A module with this many of a family's functions, or half of its own, has that family's code."""
BATCH = 128


class Model:
    def __init__(self, path: Path) -> None:
        try:
            learner = ubjson.loads(path.read_bytes())["learner"]
            about = json.loads(learner["attributes"][ATTRIBUTE])
            if about["version"] != VERSION or learner["feature_names"] != features.NAMES:
                raise HotorderError(f"{path} is a model of another release; train it again")
            self._families = {name: set(checksums) for name, checksums in about["families"].items()}
            self._common = common(self._families)
            self.members: list[set[str]] = [set(seen) for seen in about["members"]]
            """The families that each was trained on."""
            self._plant(learner["gradient_booster"]["model"]["trees"])
        except LookupError, ValueError, TypeError, OverflowError, RecursionError:
            raise HotorderError(f"{path} is not a hotorder model, or is damaged") from None

    def families_in(self, module: Mapping[str, Graph]) -> set[str]:
        """The training families whose code a module holds."""
        own = checksums_of(module) - self._common
        enough = min(SHARED, max(len(own) / 2, 1))
        return {name for name, its in self._families.items() if len(own & its) >= enough}

    def held_out_members(self, module: Mapping[str, Graph]) -> list[int]:
        """The members that saw none of a module's code, or failing that, the least of it."""
        families = self.families_in(module)
        seen = [len(families & member) for member in self.members]
        return [member for member, count in enumerate(seen) if count == min(seen)]

    def has_seen(self, module: Mapping[str, Graph]) -> bool:
        """Whether every member was trained on some of a module's code."""
        families = self.families_in(module)
        return all(families & member for member in self.members)

    def scores(self, matrix: NDArray[np.float32], members: Sequence[int]) -> NDArray[np.float64]:
        """For each row, the mean over `members` of the sum of their trees."""
        roots = self._roots[members].ravel()
        total = np.empty(len(matrix))
        for start in range(0, len(matrix), BATCH):
            rows = matrix[start : start + BATCH]
            offsets = np.arange(0, rows.size, rows.shape[1])[:, None]
            nodes = roots
            for _ in range(self._depth):
                values = rows.take(offsets + self._feature.take(nodes))
                nodes = self._left.take(nodes) + (values >= self._threshold.take(nodes))
            total[start : start + BATCH] = self._leaf.take(nodes).sum(axis=-1, dtype=float)
        return total / len(members)

    def _plant(self, trees: list[dict[str, Any]]) -> None:
        """Number the nodes of all trees in one run. A leaf leads to itself."""
        left, right, feature, condition = (
            np.concatenate([tree[field] for tree in trees])
            for field in ("left_children", "right_children", "split_indices", "split_conditions")
        )
        sizes = np.array([len(tree["left_children"]) for tree in trees])
        roots, inner, nodes = sizes.cumsum() - sizes, left > 0, np.arange(len(left))
        self._roots = roots.reshape(len(self.members), -1)
        self._left = np.where(inner, left + roots.repeat(sizes), nodes)
        self._feature = feature.astype(np.int64)
        self._threshold, self._leaf = np.where(inner, condition, np.inf), condition
        ordered = (self._left > nodes) & (right == left + 1) & (right < sizes.repeat(sizes))
        known = (feature >= 0) & (feature < len(features.NAMES)) & np.isfinite(condition)
        if not (ordered[inner].all() and known.all()):
            raise ValueError
        self._depth, level = 0, roots
        while (splits := inner.take(level)).any():
            parents = level.compress(splits)
            children = self._left.take(parents)
            self._depth, level = self._depth + 1, np.union1d(children, children + 1)


def default_model() -> Path:
    return Path(os.environ.get(VARIABLE) or SHIPPED_MODEL)


load = cache(Model)


def checksums_of(module: Mapping[str, Graph]) -> set[int]:
    return {checksum(graph) for graph in module.values() if len(graph) > 1}


def checksum(graph: Graph) -> int:
    """Of a function's name. Every program has a `main`, so for that it is of the CFG."""
    return zlib.crc32(ascii(graph.successors if graph.name == "main" else graph.name).encode())


def common(families: Mapping[str, set[int]]) -> set[int]:
    """The functions of more than one family, such as a shared driver's. No member learns them."""
    counts = Counter(checksum for checksums in families.values() for checksum in checksums)
    return {checksum for checksum, count in counts.items() if count > 1}


def describe(members: Sequence[Sequence[str]], families: Mapping[str, set[int]]) -> str:
    """The value of the booster's `ATTRIBUTE`."""
    checksums = {name: sorted(families[name]) for name in sorted(families)}
    about = {"version": VERSION, "members": members, "families": checksums}
    return json.dumps(about, separators=(",", ":"))
