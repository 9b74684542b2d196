"""The GPT-4o answers that the thesis's authors published, in the layout of their repository."""

import hashlib
import json
from glob import glob
from pathlib import Path
from typing import NamedTuple

from hotorder.core.cfg import Graph
from hotorder.core.errors import HotorderError
from hotorder.llm.answers import Answer, Status, judge


class Recording(NamedTuple):
    blocks: list[str]
    """Those of the function that the model was shown."""
    ranking: list[str]
    too_long: bool


def file_name(program: str, reference: str, target: str) -> str:
    """Where the answers of one cell lie. `reference` is empty for a prediction."""
    old, new = reference.lower(), target.lower()
    if reference:
        return f"Profile_Projection/LLM_Reports/{old}_profile/{new}/{program}_{new}_projection.json"
    return f"Profile_Prediction/LLM_Reports/{new}/{program}.json"


def digest(folder: Path) -> str:
    """The SHA-256 of what `sha256sum` prints for the recorded files, run in `folder`."""
    names = sorted(glob("Profile_*/LLM_Reports/**/*.json", root_dir=folder, recursive=True))
    lines = (f"{hashlib.sha256((folder / n).read_bytes()).hexdigest()}  {n}\n" for n in names)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def read(path: Path) -> dict[str, Recording]:
    """The recordings of one file, by function. The file's own verdicts on them are not used."""
    try:
        return {
            (about := record["benchmarkInfo"])["funcName"]: Recording(
                [name.strip() for name in about["originalSet"].split(",")],
                [block["name"].strip() for block in record["bbOrderByHotness"]],
                bool(about.get("exceed")),
            )
            for record in json.loads(path.read_bytes())
        }
    except KeyError as error:
        raise HotorderError(f"{path}: a record lacks {error}") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise HotorderError(f"{path} is not a list of recorded answers: {error}") from None


def replay(recordings: dict[str, Recording], function: Graph) -> Answer:
    """A recording counts only if it is about the very blocks that `function` has."""
    if (recording := recordings.get(function.name)) is None:
        return Answer(Status.UNRECORDED)
    if sorted(recording.blocks) != sorted(function.blocks):
        return Answer(Status.OTHER_BUILD)
    if recording.too_long:
        return Answer(Status.TOO_LONG)
    return judge(recording.ranking, function.blocks)
