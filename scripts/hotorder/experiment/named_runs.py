"""Keeping the results of different settings apart, each in results/<suite>/runs/<name>/.

A run that the user names is written there. Any other is written to results/<suite>/, and copied
to a name that is made from its settings, so that the next run overwrites nothing for good.
"""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import tagged
from hotorder.experiment.record import RECORD, read_record

DEFAULT = "default"

type Choices = Mapping[str, Any]
"""The settings of a run that are not the default ones."""


def name_for(choices: Choices) -> str:
    """
    >>> name_for({}), name_for({"llvm": "22.1.0", "heuristics": ["hash"]})[:-7]
    ('default', 'llvm22-heuristics')
    """
    words = (key + choices[key].partition(".")[0] if key == "llvm" else key for key in choices)
    return tagged("-".join(words), choices) if choices else DEFAULT


def require_same_choices(folder: Path, choices: Choices) -> None:
    """Refuse to put the results of other settings under a name that is taken."""
    earlier = read_record(folder)["choices"] if (folder / RECORD).exists() else choices
    for key in sorted({*earlier, *choices}):
        if earlier.get(key) != choices.get(key):
            then, now = (each.get(key, "the default") for each in (earlier, choices))
            raise HotorderError(
                f"the run {folder.name} was made with {key}: {then}, and this one has {now}; "
                f"choose another name, or delete {folder}"
            )


def results_among(outputs: Iterable[Path], folder: Path) -> list[Path]:
    """The files that are results of the run in `folder`, and no work towards them, from there."""
    files = (file for file in outputs if file.is_relative_to(folder) and file.is_file())
    inside = (file.relative_to(folder) for file in files)
    return [file for file in inside if "work" not in file.parent.parts[:2]]


def keep(results: Iterable[Path], suite: Path, name: str) -> Path:
    """Copy the results of a run that has no name of its own. Returns their new folder."""
    folder = suite / "runs" / name
    for file in results:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(suite / file, folder / file)
    return folder


def two_runs(suite: Path, names: Sequence[str]) -> list[Path]:
    """The folders of the runs that the config key `compare` names."""
    known = sorted(path.parent.name for path in suite.glob("runs/*/sums.csv"))
    others = f"the runs of {suite} are {', '.join(known)}" if known else f"{suite} has no run"
    if len(names) != 2:
        raise HotorderError(f"name two runs, as in --config 'compare=[A, B]'; {others}")
    for name in (name for name in names if name not in known):
        raise HotorderError(f"config: compare: there is no finished run {name!r}; {others}")
    return [suite / "runs" / name for name in names]
