"""What one stage leaves for the next, under results/<suite>/work/."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hotorder.core import profile_file
from hotorder.core.cfg import Graph
from hotorder.core.profile import Profiles, Scope, align
from hotorder.llvm.build import LEVELS
from hotorder.llvm.layout import to_arrays, to_profiles


class Cell(NamedTuple):
    """A pair of builds of one program, by name. `reference` is empty for a predictor."""

    reference: str
    target: str


@dataclass
class IndexedFolder:
    """A folder whose `index.json` holds the fields."""

    folder: Path

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folder, **json.loads((folder / "index.json").read_text()))

    def save(self) -> None:
        fields = {key: value for key, value in asdict(self).items() if key != "folder"}
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "index.json").write_text(json.dumps(fields, indent=1))


@dataclass
class Builds(IndexedFolder):
    """Builds of one program. Their files are named by content, so identical IR is there once."""

    digests: dict[str, str] = field(default_factory=dict)
    counter_bytes: dict[str, int] = field(default_factory=dict)
    ldflags: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """The files and libraries that were left out, and why."""

    def bitcode(self, build: str) -> Path:
        return self.folder / f"{self.digests[build]}.bc"

    def executable(self, build: str) -> Path:
        return self.bitcode(build).with_suffix(".exe").absolute()


@dataclass
class Counts(IndexedFolder):
    """The true counts of one program: for each build in `digests`, a row for each of `inputs`.

    The first input is the training input.
    """

    digests: dict[str, str] = field(default_factory=dict)
    inputs: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out, and why."""
    expected: list[tuple[int, dict[str, str]]] = field(default_factory=list)
    """For each input, the fields of its `measuring.Expected`."""
    levels: list[str] = field(default_factory=lambda: list(LEVELS))
    """The builds that are targets of prediction, and of projection from the thesis's levels."""

    def store(self, build: str, digest: str, rows: Sequence[NDArray[np.int64]]) -> None:
        if digest not in self.digests.values():
            self.folder.mkdir(parents=True, exist_ok=True)
            np.savez_compressed(self.folder / f"{digest}.npz", counters=np.array(rows))
        self.digests[build] = digest

    def counters(self, build: str) -> NDArray[np.int64]:
        with np.load(self.folder / f"{self.digests[build]}.npz") as file:
            return np.asarray(file["counters"])

    def detailed(self, build: str) -> Path:
        """A reference's profile of the training input, with calling contexts and trip counts."""
        return self.folder / f"{self.digests[build]}.json"

    def training(self, build: str, graphs: Mapping[str, Graph], contexts: bool = False) -> Profiles:
        profiles = to_profiles(graphs, self.counters(build)[0].tolist())
        if not (contexts and self.detailed(build).exists()):
            return profiles
        details = align(profile_file.load(self.detailed(build)), graphs, "the counts are damaged")
        return {name: replace(p, contexts=details[name].contexts) for name, p in profiles.items()}

    def blocks(self, build: str, graphs: Mapping[str, Graph]) -> NDArray[np.int64]:
        """For each input, the counts of all blocks of the module in order."""
        functions = to_arrays(graphs, self.counters(build)).values()
        return np.hstack([function.blocks for function in functions])


type Estimates = dict[Cell, NDArray[np.float64]]
"""What one heuristic says of each cell, as two rows over all blocks of the target in order.

The first is what it ranks them by, and NaN where it gave nothing. The second has its counts for
the whole run, and NaN where those are unknown.
"""


def flatten(profiles: Profiles, graphs: Mapping[str, Graph]) -> NDArray[np.float64]:
    ranking, counts = list[float](), list[float]()
    for name, graph in graphs.items():
        profile, unknown = profiles.get(name), [np.nan] * len(graph)
        ranking += profile.ranking if profile else unknown
        counts += profile.blocks if profile and profile.scope is Scope.RUN else unknown
    return np.array([ranking, counts], dtype=float)


def save_estimates(estimates: Estimates, path: Path) -> None:
    np.savez_compressed(path, allow_pickle=False, **{">".join(c): e for c, e in estimates.items()})


def load_estimates(path: Path) -> Estimates:
    with np.load(path) as file:
        return {Cell(*key.split(">")): file[key] for key in file}


def tagged(word: str, value: object) -> str:
    """A file name that differs for each `value`."""
    return f"{word}-{hashlib.sha1(json.dumps(value, sort_keys=True).encode()).hexdigest()[:6]}"


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()
