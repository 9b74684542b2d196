"""Whether what a model said is a ranking of a function's blocks."""

import json
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple


class Status(StrEnum):
    """docs/llm.md explains each."""

    VALID = auto()
    WRONG_BLOCKS = auto()
    MALFORMED = auto()
    CUT_OFF = auto()
    REFUSED = auto()
    TOO_LONG = auto()
    OTHER_BUILD = auto()
    UNRECORDED = auto()


class Answer(NamedTuple):
    """A model's answer about one function. Only a valid one is scored, and none is mended."""

    status: Status
    missing: Sequence[str] = ()
    duplicated: Sequence[str] = ()
    invented: Sequence[str] = ()
    ranking: Sequence[str] = ()
    """Hottest first."""

    def counts(self, blocks: Sequence[str]) -> list[int]:
        """Stand-ins for counts that sort as the ranking does: 1 for the coldest block, and so on.

        >>> judge(["b", "c", "a"], ["a", "b", "c"]).counts(["a", "b", "c"])
        [1, 3, 2]
        """
        place = {block: i for i, block in enumerate(reversed(self.ranking), 1)}
        return [place[block] for block in blocks]


def judge(ranking: Sequence[str], blocks: Sequence[str]) -> Answer:
    """A ranking is valid if it has each block once, and nothing else."""
    times, known = Counter(ranking), set(blocks)
    missing = [block for block in blocks if block not in times]
    duplicated = [name for name in times if times[name] > 1]
    invented = [name for name in times if name not in known]
    status = Status.WRONG_BLOCKS if missing or duplicated or invented else Status.VALID
    return Answer(status, missing, duplicated, invented, ranking)


def judge_text(text: str, blocks: Sequence[str]) -> Answer:
    """The same for a reply that should fit the schema. Not every server enforces that."""
    try:
        reply = json.loads(text)
    except ValueError, RecursionError:
        return Answer(Status.MALFORMED)
    match reply:
        case {"ranking": list(ranking)} if all(isinstance(name, str) for name in ranking):
            return judge(ranking, blocks)
    return Answer(Status.MALFORMED)
