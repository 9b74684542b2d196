"""Which source location of an old build is which of a new one, when the text may have been edited.

Provenance follows code through inlining by its source locations, and needs those to be the same in
both builds. So the old build's are rewritten: each source function is paired with its new version,
its lines are aligned as blocks are, and the columns of an edited line are paired by their code.
"""

import copy
import os
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.listing import Line, ListedInstruction, Listing, Location, SourceDefinition
from hotorder.llvm.symbols import plain_symbol
from hotorder.match.alignment import align_in_order
from hotorder.match.edited_functions import best_first, grouped, most_similar, name_tokens
from hotorder.match.paths import common_suffix

GONE = 10**7
"""Added to the number of a line or column that the new build lacks, so that it matches nothing."""
_CONTROL = {"call", "br", "switch"}


@dataclass
class _Line:
    text: str
    words: str
    rests: dict[int, str] = field(default_factory=dict)
    operations: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Both are by column."""

    @property
    def tokens(self) -> list[str]:
        return [f"#{self.text}", *self.words.split()]


type _Lines = dict[int, _Line]
"""Those of one source function that have code in a build, by their numbers."""


class SourceEdits:
    """The edits between the functions of two builds."""

    def __init__(self, old: Iterable[Listing], new: Iterable[Listing], same_clang: bool) -> None:
        self._same_clang = same_clang
        self._old, self._new = _source_functions(old), _source_functions(new)
        self.renamed = _pair_definitions(self._old, self._new)
        """The new version of each old source function that has one."""
        self._originals = {new: old for old, new in self.renamed.items()}
        self._numbers = cache(lambda old: _pair_lines(self._old[old], self._new[self.renamed[old]]))
        self._known = cache(lambda old: {b: a for a, b in self._numbers(old).items()})
        self._columns, self._shared = cache(self._pair_columns), cache(self._shared_columns)

    def applied(self, function: Instrumented, with_lines: bool = True) -> Instrumented:
        """An old function, with the locations that its code has in the new sources."""
        listing = function.listing
        olds = listing.definitions
        listing = listing._replace(definitions=[self.renamed.get(old, old) for old in olds])

        def line(definition: int, number: int, text: str, words: str) -> Line:
            if not number or (old := olds[definition]) not in self.renamed:
                return definition, number, text, words
            number = self._numbers(old).get(number, number + GONE)
            new = self._new[self.renamed[old]].get(number)
            return definition, number, new.text if new else text, words

        def location(each: Location) -> Location:
            index, column, discriminator, factor, call, rest = each
            definition, number, text, _ = function.listing.lines[index]
            if text != listing.lines[index][2]:
                column, rest = self._columns(olds[definition], number).get(
                    column, (column + GONE, rest)
                )
            return index, column, discriminator, factor, call, rest

        if with_lines:
            listing = listing._replace(lines=[line(*each) for each in listing.lines])
            listing = listing._replace(locations=[*map(location, listing.locations)])
        return copy.replace(function, listing=listing)

    def comparable(self, function: Instrumented) -> Instrumented:
        """A new function, or an old one with the edits applied, with columns that both builds have.

        clang 18 gives all code from a macro the column of its name, and clang 22 gives that of the
        arguments their own. So on such a line each column becomes the last shared one before it.
        """
        if self._same_clang:
            return function
        listing = function.listing

        def location(each: Location) -> Location:
            index, column, discriminator, factor, call, rest = each
            definition, number, _, _ = listing.lines[index]
            if shared := self._shared(listing.definitions[definition], number):
                column = shared[bisect(shared, column) - 1]
            return index, column, discriminator, factor, call, rest

        locations = [*map(location, listing.locations)]
        return copy.replace(function, listing=listing._replace(locations=locations))

    def new_blocks(self, function: Instrumented) -> frozenset[int]:
        """The blocks of a new function that have only code from lines that the edits added."""
        listing = function.listing
        olds = [self._originals.get(each) for each in listing.definitions]

        known: dict[int | None, bool | None] = {None: None}  # None where there is no line
        for at, (line, _, _, _, call, _) in enumerate(listing.locations):
            definition, number, _, _ = listing.lines[line]
            # The old build may just have no counts of an inlined function, as of an implicit one.
            old = olds[definition]
            known[at] = number in self._known(old) if old else bool(known[call])
            known[at] = known[at] if number else None

        def is_new(body: Sequence[ListedInstruction]) -> bool:
            return {known[at] for _, _, at in body} - {None} == {False}

        return frozenset(block for block, body in enumerate(listing.bodies) if is_new(body))

    def _shared_columns(self, definition: SourceDefinition, number: int) -> list[int]:
        """Nothing unless the line is the same, and has a call or branch in one build alone."""
        if not (original := self._originals.get(definition)) or number not in self._new[definition]:
            return []
        new, old = (
            self._new[definition][number],
            self._old[original].get(self._known(original).get(number, 0)),
        )
        if not old or old.text != new.text:
            return []
        differing = old.rests.keys() ^ new.rests
        if not any(_CONTROL & (old.operations[c] | new.operations[c]) for c in differing):
            return []
        return [0, *sorted(old.rests.keys() & new.rests)]

    def _pair_columns(
        self, definition: SourceDefinition, number: int
    ) -> dict[int, tuple[int, str]]:
        """In an edited line: by the text from the column on, then by operations and nearness."""
        old = self._old[definition][number]
        new = self._new[self.renamed[definition]][self._numbers(definition)[number]]

        def candidates() -> Iterator[tuple[object, int, int]]:
            for a, rest in old.rests.items():
                for b, new_rest in new.rests.items():
                    shared = len(old.operations[a] & new.operations[b])
                    if shared or rest == new_rest:
                        yield (rest == new_rest, shared, -abs(a - b)), a, b

        return {a: (b, new.rests[b]) for a, b in best_first(candidates()).items()}


def _source_functions(listings: Iterable[Listing]) -> dict[SourceDefinition, _Lines]:
    found: dict[SourceDefinition, _Lines] = {}
    for listing in listings:
        own = [found.setdefault(each, {}) for each in listing.definitions]
        lines = [
            own[definition].get(number) or own[definition].setdefault(number, _Line(text, words))
            for definition, number, text, words in listing.lines
        ]
        for line, column, _, _, call, rest in listing.locations:
            lines[line].rests[column] = rest
            if call is not None:
                lines[listing.locations[call][0]].operations[listing.locations[call][1]].add("call")
        for operation, _, location in (step for body in listing.bodies for step in body):
            if location is not None:
                line, column, *_ = listing.locations[location]
                lines[line].operations[column].add("call" if operation[0] == "@" else operation)
    for each in found.values():
        each.pop(0, None)
    return found


def _pair_definitions(
    old: dict[SourceDefinition, _Lines], new: dict[SourceDefinition, _Lines]
) -> dict[SourceDefinition, SourceDefinition]:
    """By symbol and file name, those left over by symbol alone, and the rest by their text."""

    def label(definition: SourceDefinition, parts: int) -> object:
        symbol, unit, file = definition
        return (plain_symbol(symbol), os.path.basename(unit), os.path.basename(file))[:parts]

    def texts(lines: _Lines) -> set[str]:
        return {line.text for line in lines.values()}

    def left(
        pairs: dict[SourceDefinition, SourceDefinition],
    ) -> tuple[list[SourceDefinition], list[SourceDefinition]]:
        taken = set(pairs.values())
        return [a for a in old if a not in pairs], [b for b in new if b not in taken]

    pairs: dict[SourceDefinition, SourceDefinition] = {}
    for parts in (3, 1):
        olds, news = left(pairs)
        by_label = grouped(news, partial(label, parts=parts))
        pairs |= best_first(
            ((common_suffix(a[1], b[1]), common_suffix(a[2], b[2])), a, b)
            for a in olds
            for b in by_label[label(a, parts)]
            if "$_" not in a[0] or texts(old[a]) & texts(new[b])  # an edit renumbers lambdas
        )
    olds, news = left(pairs)
    old_tokens, new_tokens = (
        [[*name_tokens(d[0]), *(t for line in side[d].values() for t in line.tokens)] for d in some]
        for side, some in ((old, olds), (new, news))
    )
    return pairs | best_first(
        (s, olds[i], news[j]) for s, i, j in most_similar(old_tokens, new_tokens)
    )


def _pair_lines(old: _Lines, new: _Lines) -> dict[int, int]:
    """The new number of each old line of one source function.

    Each build has lines that the other optimized away. So if the function only moved as a whole,
    every line is paired, whether it has code or not.
    """
    once = _unique_lines(old), _unique_lines(new)
    shifts = Counter(once[1][text] - number for text, number in once[0].items() if text in once[1])
    shift = max(shifts, key=shifts.__getitem__, default=0)
    shared = [old[n].text == new[n + shift].text for n in old if n + shift in new]
    if all(shared) and 2 * len(shared) >= min(len(old), len(new)):
        return {number: number + shift for number in {*old, *(n - shift for n in new)}}
    olds, news = sorted(old), sorted(new)
    pairs = align_in_order([old[n].tokens for n in olds], [new[n].tokens for n in news])
    return {olds[i]: news[j] for i, j in pairs}


def _unique_lines(lines: _Lines) -> dict[str, int]:
    by_text = grouped(lines, lambda number: lines[number].text)
    return {text: numbers[0] for text, numbers in by_text.items() if len(numbers) == 1}
