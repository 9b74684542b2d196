"""Refuses two builds whose source locations cannot be compared.

Projection finds the code of the profiled build (the reference) in the other build (the target) by
line and column. Without line tables, or after an edit that shifts lines, it would give wrong counts
and no sign of that. So both are checked first. In this module `pairs` maps each symbol of the
target to its function in the reference, for the functions that ran.
"""

from collections.abc import Iterable, Mapping
from pathlib import PurePath

from hotorder.core.cfg import File, Function, Module
from hotorder.core.errors import HotorderError
from hotorder.core.profile import Profiles
from hotorder.core.sharing import once
from hotorder.project.provenance.locations import kind_of

MOST_UNLOCATED = 0.05
"""The fraction of all block runs that may lie in functions without locations, such as those marked
`nodebug`."""


def require_line_tables(pairs: Mapping[str, Function], profiles: Profiles, target: Module) -> None:
    """Refuse a build that lacks locations where it ran. A function of one block needs none."""
    runs = {name: sum(profiles[old.name].blocks) for name, old in pairs.items() if len(old) > 1}
    for side, functions in {"reference": pairs, "target": target}.items():
        bare = {name: count for name, count in runs.items() if not functions[name].file.name}
        if sum(bare.values()) > MOST_UNLOCATED * sum(runs.values()):
            raise HotorderError(
                f"the {side} has no line tables for {max(bare, key=bare.__getitem__)!r}; build it "
                "with -gline-tables-only -fdebug-info-for-profiling, or use the method histogram"
            )


def require_same_sources(pairs: Mapping[str, Function], ran: Module, target: Module) -> None:
    """Refuse builds of different sources, which the checksum of a file shows.

    Before DWARF 5 there is no checksum, and we compare the positions of each function's code. The
    optimizer drops many positions but invents few, so one build's are nearly a subset of the
    other's. An edit that shifts lines leaves each with many that the other lacks.
    """
    old, new = _checksums(ran.values()), _checksums(target.values())
    for name, file in sorted(old.keys() & new):
        if old[name, file].isdisjoint(new[name, file]):
            raise _edited(f"{file} differs between the two builds")
    for name, function in pairs.items():
        if not (function.file.checksum and target[name].file.checksum):
            before, after = _positions(function), _positions(target[name])
            if min(len(before - after), len(after - before)) > max(len(before & after) / 4, 1):
                raise _edited(f"the lines of {name!r} differ between the two builds")


def _edited(finding: str) -> HotorderError:
    return HotorderError(
        f"{finding}; provenance needs the same sources, so profile a build of the new ones, or "
        "use `hotorder refresh`"
    )


def _checksums(functions: Iterable[Function]) -> dict[tuple[str, str], set[str]]:
    """The checksums by function and file name. Two folders may have a file of one name."""
    checksums: dict[tuple[str, str], set[str]] = {}
    for function, file in {each for f in functions for each in once(_files, f)}:
        if file.checksum:
            checksums.setdefault((function, PurePath(file.name).name), set()).add(file.checksum)
    return checksums


def _files(function: Function) -> set[tuple[str, File]]:
    origins = {origin for body in function.origins for _, origin in body}
    return {(origin.function.name, origin.file) for origin in origins}


def _positions(function: Function) -> set[tuple[int, int]]:
    """The line and column of each instruction that was not inlined into the function."""
    return {
        (origin.line, origin.column)
        for body in function.origins
        for operation, origin in body
        if origin.line and origin.column and not origin.call
        if kind_of(operation) not in ("", "jump")
    }
