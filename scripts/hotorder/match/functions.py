"""Which function of one build is which function of another.

Symbol names do not tell: `llvm-link` numbers static functions of one name differently from
build to build. The source function does.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath

from hotorder.core.cfg import File, Function, Module, Source
from hotorder.core.errors import HotorderError
from hotorder.match.paths import common_suffix


class SourceIndex:
    """Finds a source function among those of a build that may have been made in another folder."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._namesakes: dict[str, list[Source]] = defaultdict(list)
        for source in dict.fromkeys(sources):
            self._namesakes[source.name].append(source)

    def find(self, wanted: Source) -> Source | None:
        """The function of that name whose file's path ends most like that of `wanted`, if any."""
        namesakes = self._namesakes.get(wanted.name, [])
        if wanted in namesakes:
            return wanted
        shared = {source: common_suffix(source.unit, wanted.unit) for source in namesakes}
        return max(filter(shared.get, shared), key=shared.__getitem__, default=None)


def require_related(reference: Module, target: Module, complaint: str) -> None:
    """Refuse two different programs. Both may have a `main`, but then from different files."""
    pairs = [(old, target[name]) for name, old in counterparts(reference, target).items()]
    if target and not pairs:
        raise HotorderError(f"{complaint}: they have no function in common")
    if pairs and all(_are_different(old.file, new.file) for old, new in pairs):
        old, new = pairs[0]
        raise HotorderError(
            f"{complaint}: {new.name!r} is from {new.file.name}, and not from {old.file.name}"
        )


def _are_different(one: File, other: File) -> bool:
    if not (one.name and other.name) or (one.checksum and one.checksum == other.checksum):
        return False
    return PurePath(one.name).name != PurePath(other.name).name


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
