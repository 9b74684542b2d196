"""What a refresh did."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    """What became of a function of the new build."""

    KEPT = "kept"
    PROJECTED = "projected"
    RENAMED = "renamed"
    PREDICTED = "predicted"
    UNPROFILED = "unprofiled"


class Report(NamedTuple):
    """Functions go by their names in the profile."""

    functions: Sequence[tuple[str, Outcome]]
    removed: Sequence[str]
    """Those that had a record and are gone, or are now inlined everywhere."""

    def named(self, outcome: Outcome) -> list[str]:
        return [name for name, its in self.functions if its is outcome]
