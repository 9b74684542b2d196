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


class Shares(NamedTuple):
    """Where the counts of a refreshed profile come from, in percent of their sum."""

    kept: float
    carried: float
    guessed: float
    unchecked: float
    """Those of other libraries and of files that did not compile, whose records pass through."""

    def __str__(self) -> str:
        """
        >>> print(Shares(90, 9.96, 0.04, 0))
        90.0% kept, 10.0% carried, 0.0% guessed
        """
        parts = [f"{share:.1f}% {name}" for name, share in zip(self._fields, self, strict=True)]
        return ", ".join(parts if self.unchecked else parts[:-1])


class Report(NamedTuple):
    """Functions go by their names in the profile."""

    functions: Sequence[tuple[str, Outcome]]
    removed: Sequence[str]
    """Those that had a record and are gone, or are now inlined everywhere."""
    shares: Shares
    hot_guesses: Sequence[str]
    """Those with a guessed count that clang will take to be hot, the highest first."""
    failures: Sequence[str]
    """A line for each file that did not compile, with its name and the first error."""

    def named(self, outcome: Outcome) -> list[str]:
        return [name for name, its in self.functions if its is outcome]
