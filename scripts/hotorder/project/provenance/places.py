"""Names for points of the source program that two builds of it agree on."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from hotorder.core.cfg import Function, Origin, Source
from hotorder.match.functions import SourceIndex

type Place = int
"""A function, line, column and discriminator, numbered."""
type Column = tuple[Source, int, int]


@dataclass(frozen=True, eq=False)
class Frame:
    """One copy of a source function: the function itself, or a body inlined at `place`.

    An `Atlas` makes one object for each, so both builds have the same.
    """

    function: Source
    caller: "Frame | None" = None
    place: Place = -1

    def outwards(self) -> Iterator["Frame"]:
        """This frame and those that it was inlined into."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller


MERGED = Frame(Source(""))
"""The caller of a frame whose instruction now stands for those of several calls."""

type Site = tuple[Frame, Place]


@cache
def kind_of(operation: str) -> str:
    """What an operation stays through optimization.

    That is `call`, `store`, `copy`, `branch`, `jump` or `value`, and nothing for one whose
    location does not tell where it runs.
    """
    if operation in ("phi", "alloca") or operation.startswith(("@llvm.lifetime", "@llvm.assume")):
        return ""
    if operation.startswith("@llvm."):
        return "copy" if operation.startswith("@llvm.mem") else "value"
    if operation == "call" or operation[0] == "@":
        return "call"
    return {"store": "store", "branch": "branch", "br": "jump"}.get(operation, "value")


class Atlas(dict[Origin, Site | None]):
    """The site of each origin of two builds, or None where it has no line.

    Discriminators number the blocks of a line as the front end wrote them, and it writes more
    blocks when it optimizes. They are ignored on a line where the builds disagree on them.
    """

    def __init__(self, reference: Iterable[Function], target: Iterable[Function]) -> None:
        old = _marks(reference)
        index = SourceIndex(function for function, _, _ in old)
        self.source = cache(lambda source: index.find(source) or source)
        """The reference's name for a source function."""
        new = {(self.source(c[0]), c[1], c[2]): marks for c, marks in _marks(target).items()}
        self.has_factors = all(map(_has_discriminators, (old, new)))
        """Only with -fdebug-info-for-profiling does LLVM record discriminators and factors."""
        known = {column[0] for column in old}
        self._merged = {column for column in new.keys() - old if column[0] in known}
        self._calls = cache(self._site)
        self.frame = cache(Frame)
        self._places: dict[tuple[object, ...], Place] = {}

        kept = {column[0] for column in new}
        lost, gained = sum(column[0] in kept for column in old.keys() - new), len(self._merged)
        self.lean = math.tanh(3 * (lost - gained) / (lost + gained + 1))
        """Near 1 if the target is the more optimized, and near -1 if the reference is."""
        plain, optimized = (old, new) if self.lean >= 0 else (new, old)
        self._disputed = {
            column[:2]
            for column in old.keys() & new
            if not self.has_factors or _numbers(optimized[column]) - _numbers(plain[column])
        }

    def __missing__(self, origin: Origin) -> Site | None:
        self[origin] = site = self._site(origin) if origin.line else None
        return site

    def is_new(self, origin: Origin) -> bool:
        """Whether only the target has code at this column, as after two calls were merged."""
        return self._column(origin) in self._merged

    def _site(self, origin: Origin) -> Site:
        function = self.source(origin.function)
        if not (call := origin.call):
            frame = self.frame(function)
        elif call.line and not self.is_new(call):
            frame = self.frame(function, *self._calls(call))
        else:
            frame = self.frame(function, MERGED)
        column = self._column(origin)
        name = column if column[:2] in self._disputed else (column, origin.discriminator)
        return frame, self._places.setdefault(name, len(self._places))

    def _column(self, origin: Origin) -> Column:
        return self.source(origin.function), origin.line, origin.column


def _numbers(marks: set[tuple[int, str]]) -> set[int]:
    return {discriminator for discriminator, _ in marks}


def _has_discriminators(marks: dict[Column, set[tuple[int, str]]]) -> bool:
    return any(discriminator for found in marks.values() for discriminator, _ in found)


def _marks(functions: Iterable[Function]) -> dict[Column, set[tuple[int, str]]]:
    """For each column that has code, the discriminators of its calls, stores and branches."""
    marks: dict[Column, set[tuple[int, str]]] = defaultdict(set)
    calls = set()
    for operation, origin in {i for f in functions for block in f.origins for i in block}:
        found = marks[origin.function, origin.line, origin.column]
        if (kind := kind_of(operation)) in ("call", "store", "branch"):
            found.add((origin.discriminator, kind))
        while (call := origin.call) and call not in calls:
            calls.add(origin := call)
            marks[call.function, call.line, call.column].add((call.discriminator, "call"))
    return marks
