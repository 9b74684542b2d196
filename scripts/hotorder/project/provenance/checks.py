"""Refusing two builds whose source locations cannot be compared."""

from collections.abc import Iterable, Mapping
from pathlib import PurePath

from hotorder.core.cfg import File, Function, Module
from hotorder.core.errors import HotorderError
from hotorder.core.profile import Profiles
from hotorder.project.provenance.places import kind_of

MOST_UNLOCATED = 0.05
"""The share of a run that may lie in functions without locations, such as those marked nodebug."""


def require_line_tables(pairs: Mapping[str, Function], profiles: Profiles, target: Module) -> None:
    """`pairs` has the reference's function for each function of the target that ran."""
    runs = {name: sum(profiles[old.name].blocks) for name, old in pairs.items() if len(old) > 1}
    for side, functions in {"reference": pairs, "target": target}.items():
        bare = {name: count for name, count in runs.items() if not functions[name].file.name}
        if sum(bare.values()) > MOST_UNLOCATED * sum(runs.values()):
            raise HotorderError(
                f"the {side} has no line tables for {max(bare, key=bare.__getitem__)!r}; build it "
                "with -gline-tables-only -fdebug-info-for-profiling, or use the method histogram"
            )


def require_same_sources(pairs: Mapping[str, Function], ran: Module, target: Module) -> None:
    """A file's checksum tells. Before DWARF 5 there is none, and then the lines must agree."""
    old, new = _files(ran.values()), _files(target.values())
    for key in sorted(old.keys() & new):
        if old[key].isdisjoint(new[key]):
            raise _edited(f"{key[1]} differs between the two builds")
    for name, function in pairs.items():
        if not (function.file.checksum and target[name].file.checksum):
            before, after = _columns(function), _columns(target[name])
            if min(len(before - after), len(after - before)) > max(len(before & after) / 4, 1):
                raise _edited(f"the lines of {name!r} differ between the two builds")


def _edited(finding: str) -> HotorderError:
    return HotorderError(
        f"{finding}; provenance needs the same sources, so profile a build of the new ones, or "
        "use `hotorder refresh`"
    )


def _files(functions: Iterable[Function]) -> dict[tuple[str, str], set[str]]:
    """The checksums by function and file name. Two folders may have a file of one name."""
    found: set[tuple[str, File]] = {
        (origin.function.name, origin.file)
        for origin in {origin for f in functions for body in f.origins for _, origin in body}
    }
    checksums: dict[tuple[str, str], set[str]] = {}
    for function, file in found:
        if file.checksum:
            checksums.setdefault((function, PurePath(file.name).name), set()).add(file.checksum)
    return checksums


def _columns(function: Function) -> set[tuple[int, int]]:
    """Where its own instructions are. The optimizer drops locations, and invents few."""
    return {
        (origin.line, origin.column)
        for body in function.origins
        for operation, origin in body
        if origin.line and origin.column and not origin.call
        if kind_of(operation) not in ("", "jump")
    }
