"""Names for points of the source program that two builds of it agree on."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from hotorder.core.cfg import Function, Origin, Source
from hotorder.core.pairing import SourceIndex

type Place = int
"""A function, line, column and discriminator, numbered."""
type Column = tuple[Source, int, int]


class Frame(NamedTuple):
    """One copy of a source function: the calls through which it was inlined, innermost first."""

    function: Source
    calls: tuple[tuple[Source, Place], ...] = ()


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
    """The site of each origin of two builds, or None where part of it was lost.

    Discriminators number the blocks of a line as the front end wrote them, and it writes more
    blocks when it optimizes. They are ignored at a column where the builds disagree on them.
    """

    def __init__(self, reference: Iterable[Function], target: Iterable[Function]) -> None:
        old = _marks(reference)
        index = SourceIndex(function for function, _, _ in old)
        self.source = cache(lambda source: index.find(source) or source)
        """The reference's name for a source function."""
        new = {(self.source(c[0]), c[1], c[2]): marks for c, marks in _marks(target).items()}
        self._disputed = {c for c in old.keys() & new if old[c] - new[c] and new[c] - old[c]}
        known = {column[0] for column in old}
        self._merged = {column for column in new.keys() - old if column[0] in known}
        self._calls = cache(self._site)
        self._places: dict[tuple[object, ...], Place] = {}

        kept = {column[0] for column in new}
        lost, gained = sum(column[0] in kept for column in old.keys() - new), len(self._merged)
        self.lean = (lost - gained) / (lost + gained + 1)
        """Near 1 if the target is the more optimized, and near -1 if the reference is."""

    def __missing__(self, origin: Origin) -> Site | None:
        self[origin] = site = self._site(origin) if origin.line else None
        return site

    def _site(self, origin: Origin) -> Site | None:
        frame = Frame(self.source(origin.function))
        if call := origin.call:
            if self._column(call) in self._merged or not (site := self._calls(call)):
                return None  # one instruction for those of several calls
            frame = Frame(frame.function, ((site[0].function, site[1]), *site[0].calls))
        column = self._column(origin)
        name = column if column in self._disputed else (column, origin.discriminator)
        return frame, self._places.setdefault(name, len(self._places))

    def _column(self, origin: Origin) -> Column:
        return self.source(origin.function), origin.line, origin.column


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
