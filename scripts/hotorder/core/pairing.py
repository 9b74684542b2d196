"""Which function of one build is which function of another.

Symbol names do not tell: `llvm-link` numbers static functions of one name differently from
build to build. The source function does.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePath

from hotorder.core.cfg import Function, Module, Source
from hotorder.core.profile import Profiles


class SourceIndex:
    """Finds a source function among those of a build that may have been made in another folder."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._namesakes: dict[str, list[Source]] = defaultdict(list)
        for source in dict.fromkeys(sources):
            self._namesakes[source.name].append(source)

    def find(self, wanted: Source) -> Source | None:
        """The namesake whose file's path ends most like that of `wanted`, if any does."""
        namesakes = self._namesakes.get(wanted.name, [])
        if wanted in namesakes:
            return wanted

        def likeness(source: Source) -> int:
            paths = [PurePath(unit).parts[::-1] for unit in (source.unit, wanted.unit)]
            return sum(takewhile(bool, map(str.__eq__, *paths)))

        return max(filter(likeness, namesakes), key=likeness, default=None)


def traces(reference: Module, profiles: Profiles) -> set[str]:
    """The names of what ran, inlined or not. A projector looks into no other function."""
    ran = [function for name, function in reference.items() if any(profiles[name].blocks)]
    sources = {origin.function for f in ran for body in f.origins for _, origin in body}
    return {name for f in ran for name in (f.name, f.source.name)} | {s.name for s in sources}


def counterparts(reference: Module, target: Module) -> dict[str, Function]:
    """The reference's function for each symbol of the target that has one."""
    index = SourceIndex(function.source for function in reference.values())
    by_source = {function.source: function for function in reversed(reference.values())}
    pairs = {}
    for name, function in target.items():
        source, namesake = index.find(function.source), reference.get(name)
        if source:
            pairs[name] = namesake if namesake and namesake.source == source else by_source[source]
        elif namesake and not (namesake.source.unit and function.source.unit):
            pairs[name] = namesake  # one side has no debug information
    return pairs
