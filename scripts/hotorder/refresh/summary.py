"""The refreshed profile as a whole: where its counts come from, and which of them are hot.

LLVM derives a *hot threshold* from all counters of a profile (its profile summary), and optimizes
code at or above that count as hot. So a large *guessed* count, one that no old count confirms, does
harm beyond its own function: it raises the threshold, and measured code stops being hot. guesses.py
limits such counts within each function. This module checks the threshold once all records are
there, and computes the figures of the report.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Literal, NamedTuple

from hotorder.formats.profdata import Record
from hotorder.llvm.symbols import FunctionKey
from hotorder.refresh.report import Shares

HOT_PERCENT = 99
"""The default of LLVM's `-profile-summary-cutoff-hot`, in percent."""
TOLERATED_RISE = 2
"""The factor by which guesses may raise the hot threshold before all of them are cut."""

type CountSource = Literal["kept", "carried", "guessed", "unchecked"]
"""Where a count comes from: an unchanged function, an old count of the same code in an edited one,
no old count, or a record of code outside this build that is passed through."""


class OutputRecord(NamedTuple):
    """A record of the refreshed profile, and where its counters come from."""

    record: Record
    source: CountSource
    """That of the counters that are not `guessed`."""
    guessed: frozenset[int] = frozenset()
    """The numbers of the guessed counters."""
    is_new: bool = False
    """Whether the function has no version with counts in the old build."""

    def counts(self) -> Iterator[tuple[CountSource, int]]:
        """Each counter with its source. A pseudo count, which means "hot" or "warm", is none."""
        for number, count in enumerate([] if self.record.is_pseudo else self.record.counters):
            yield "guessed" if number in self.guessed else self.source, count

    @property
    def highest_guess(self) -> int:
        return max((self.record.counters[number] for number in self.guessed), default=0)


def hot_threshold(records: Iterable[Record]) -> int:
    """The count from which clang takes code to be hot in a profile of these records."""
    return _cutoff(n for record in records if not record.is_pseudo for n in record.counters)


def limit_guesses(outputs: dict[FunctionKey, OutputRecord], old_threshold: int) -> None:
    """Lower guessed counts in `outputs` if they raise the hot threshold.

    The limit for the threshold is the old one, or the one without guesses if that is higher. Counts
    up to the limit cannot raise the threshold above it, so guesses are brought down to it:

    1. A new function with a guess above the limit is scaled down as a whole, which keeps its branch
       probabilities. That would lower measured counts too, so it is not done to an edited function,
       nor to one in which guesses are at most half of the sum.
    2. Every guessed counter is cut to the limit. That distorts branch probabilities, so it is done
       only if the threshold is still more than `TOLERATED_RISE` times too high.
    """
    counts = (pair for output in outputs.values() for pair in output.counts())
    limit = max(old_threshold, _cutoff(n for source, n in counts if source != "guessed"))
    if hot_threshold(output.record for output in outputs.values()) > limit:
        for key, output in outputs.items():
            highest = output.highest_guess
            if output.is_new and highest > limit and shares([output]).guessed > 50:
                outputs[key] = output._replace(record=output.record.scaled(limit, highest))
    if hot_threshold(output.record for output in outputs.values()) > TOLERATED_RISE * limit:
        for key, output in outputs.items():
            counters = enumerate(output.record.counters)
            cut = [min(n, limit) if number in output.guessed else n for number, n in counters]
            outputs[key] = output._replace(record=output.record._replace(counters=cut))


def shares(outputs: Iterable[OutputRecord]) -> Shares:
    """The percentage of the sum of all counters that has each source. All zeros count as kept."""
    sums = Counter[str]()
    for output in outputs:
        for source, count in output.counts():
            sums[source] += count
    if total := sums.total():
        return Shares(*(100 * sums[source] / total for source in Shares._fields))
    return Shares(100, 0, 0, 0)


def hot_guesses(outputs: Mapping[FunctionKey, OutputRecord]) -> list[str]:
    """The functions with a guessed count that clang will take to be hot, the highest first."""
    hot = max(hot_threshold(output.record for output in outputs.values()), 1)
    ranked = sorted(outputs, key=lambda key: (-outputs[key].highest_guess, key))
    return list(dict.fromkeys(key.name for key in ranked if outputs[key].highest_guess >= hot))


def _cutoff(counts: Iterable[int]) -> int:
    """As in LLVM's profile summary: the least of the largest counts that make up 99% of the sum.

    >>> _cutoff([900, 95, 4, 1])
    95
    """
    falling = sorted(counts, reverse=True)
    total = sum(falling)
    reached = zip(falling, accumulate(falling), strict=True)
    return next((count for count, part in reached if 100 * part >= HOT_PERCENT * total), 0)
