"""What `refresh` tells the user about the profile that it wrote. `hotorder.api` exports these.

A *record* is a function's entry in a profile. docs/refresh.md shows how the command prints this.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

KINDS = ("ir", "frontend", "cs", "sample", "bolt", "lcov")
"""Of the profiles that it writes."""
FEW_SAMPLES = 10
"""Chance alone changes so many by a third."""


class Outcome(StrEnum):
    """What became of a function of the new build."""

    KEPT = "kept"
    """Its control flow is unchanged, and so is its record."""
    PROJECTED = "projected"
    """It was edited or is called for the first time, and its counts were solved for anew."""
    RENAMED = "renamed"
    """It was kept or projected from an old function of another name."""
    PREDICTED = "predicted"
    """It has no old counts of its own, and is entered as often as its callers say."""
    UNPROFILED = "unprofiled"
    """Nothing is known of how often it runs, so clang compiles it as without a profile."""


class Shares(NamedTuple):
    """Where the counts of a refreshed profile come from, in percent of their sum."""

    kept: float
    """Those of unchanged functions."""
    carried: float
    """Those of edited and new functions that an old count of the same code confirms."""
    guessed: float
    """Those that rest on predicted branch probabilities, or on ones borrowed from other code."""
    unchecked: float
    """Those of other libraries and of files that did not compile, whose records pass through."""

    def __str__(self) -> str:
        """
        >>> print(Shares(90, 9.96, 0.04, 0))
        90.0% kept, 10.0% carried, 0.0% guessed
        """
        parts = [f"{share:.1f}% {name}" for name, share in zip(self._fields, self, strict=True)]
        return ", ".join(parts if self.unchecked else parts[:-1])


class Sampling(NamedTuple):
    """What a profile from timer samples rests on."""

    samples: int
    """All that were recorded, in the kernel and in other programs too."""
    used: int
    """Those in the functions that got counts."""
    sparse: float
    """The percentage of all executed blocks that are ones with less than `FEW_SAMPLES` samples."""

    def __str__(self) -> str:
        return (
            f"{self.used:,} of {self.samples:,} used; {self.sparse:.1f}% of the counts are of "
            f"blocks with under {FEW_SAMPLES}"
        )


class Report(NamedTuple):
    """The result of one refresh. Functions go by their names in the profile."""

    functions: Sequence[tuple[str, Outcome]]
    """Every function of the new build."""
    removed: Sequence[str]
    """The old functions that had a record and are gone, or are now inlined everywhere."""
    shares: Shares
    hot_guesses: Sequence[str]
    """The functions with a guessed count that clang will take to be hot, the highest first."""
    failures: Sequence[str]
    """A line for each file that did not compile, with its name and the first error."""
    sampling: Sampling | None = None
    """If the counts come from a recording of perf."""

    def named(self, outcome: Outcome) -> list[str]:
        return [name for name, its in self.functions if its is outcome]


class HotLine(NamedTuple):
    """A source line and how often it ran."""

    runs: int
    file: str
    line: int
    function: str
    text: str
    """Empty if the sources at hand do not have the line."""
