"""The refreshed profile as a whole: where its counts come from, and which of them are hot."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from hotorder.formats.profdata import Record
from hotorder.llvm.symbols import FunctionKey
from hotorder.refresh.guesses import LEEWAY, hot_threshold
from hotorder.refresh.report import Shares


class Basis(StrEnum):
    """The fields of `Shares`."""

    KEPT = auto()
    CARRIED = auto()
    GUESSED = auto()
    UNCHECKED = auto()


class Entry(NamedTuple):
    """A record with the origin of its counters, but for the `guessed` ones."""

    record: Record
    origin: Basis
    guessed: frozenset[int] = frozenset()
    is_new: bool = False

    def counts(self) -> Iterator[tuple[Basis, int]]:
        for number, count in enumerate([] if self.record.is_pseudo else self.record.counters):
            yield Basis.GUESSED if number in self.guessed else self.origin, count

    @property
    def highest_guess(self) -> int:
        return max((self.record.counters[number] for number in self.guessed), default=0)


def threshold(records: Iterable[Record]) -> int:
    """The count from which clang takes code to be hot."""
    return hot_threshold(n for record in records if not record.is_pseudo for n in record.counters)


def subdued(entries: Mapping[FunctionKey, Entry], old: int) -> dict[FunctionKey, Entry]:
    """No guess may raise the hot threshold above both the `old` one and that without guesses.

    Counts up to a threshold cannot raise it. A new function that is mostly guessed is scaled
    down until its guesses are just hot, which leaves the ratios of its branches as they are. To
    cut the guesses of other records distorts those, so that is left for a threshold that doubles.
    """
    counts = (pair for entry in entries.values() for pair in entry.counts())
    most = max(old, hot_threshold(n for origin, n in counts if origin is not Basis.GUESSED))
    entries = dict(entries)
    if threshold(entry.record for entry in entries.values()) > most:
        for key, entry in entries.items():
            if entry.is_new and entry.highest_guess > most and shares([entry]).guessed > 50:
                entries[key] = entry._replace(record=entry.record.scaled(most, entry.highest_guess))
    if threshold(entry.record for entry in entries.values()) > LEEWAY * most:
        for key, entry in entries.items():
            counters = enumerate(entry.record.counters)
            cut = [min(n, most) if number in entry.guessed else n for number, n in counters]
            entries[key] = entry._replace(record=entry.record._replace(counters=cut))
    return entries


def shares(entries: Iterable[Entry]) -> Shares:
    sums = Counter[Basis]()
    for entry in entries:
        for origin, count in entry.counts():
            sums[origin] += count
    total = sums.total()
    return (
        Shares(*(100 * sums[origin] / total for origin in Basis)) if total else Shares(100, 0, 0, 0)
    )


def hot_guesses(entries: Mapping[FunctionKey, Entry]) -> list[str]:
    hot = max(threshold(entry.record for entry in entries.values()), 1)
    ranked = sorted(entries, key=lambda key: (-entries[key].highest_guess, key))
    return list(dict.fromkeys(key.name for key in ranked if entries[key].highest_guess >= hot))
