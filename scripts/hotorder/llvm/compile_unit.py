"""Compiling one file as far as a view, and reading it with the hashes that its own command gives.

Source locations need line tables, which the build may not have. Those can change a hash, so a file
in which they may have done so is compiled a second time without them.
"""

import copy
import os
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.includes import search_path
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.pgo import TranslationUnit, read_unit
from hotorder.llvm.views import Viewpoint, dump, has_debug_info, location_flags

_UNKNOWN_FLAG = re.compile(r"unknown argument:? '([^']+)'")


class CompiledUnit(NamedTuple):
    unit: TranslationUnit
    files: set[str]
    """All that clang read."""
    search_path: set[str]


def compile_unit(
    command: Command,
    point: Viewpoint,
    scratch: Path,
    bitcode: Path,
    call: Callable[..., TranslationUnit],
) -> CompiledUnit:
    """The names of the bitcode files begin with `bitcode`. `call` runs the reader with its LLVM."""
    headers = scratch / "headers"
    listing = ["-header-include-file", str(headers), "-sys-header-deps"]
    options = [*location_flags(command), "-v", *(w for flag in listing for w in ("-Xclang", flag))]
    try:
        path, log = dump(command, point, scratch / "lines", *options)
    except HotorderError as error:
        flag = _UNKNOWN_FLAG.search(str(error))
        if "clang" in command.compiler or not flag or flag[1] not in command.flags:
            raise
        # Our clang stands in for GCC, and the flag is GCC's own.
        others = tuple(each for each in command.flags if each != flag[1])
        return compile_unit(command._replace(flags=others), point, scratch, bitcode, call)
    unit = call(read_unit, path, point.view, command, Path(f"{bitcode}.bc"))
    if unit.depends_on_lines and not has_debug_info(command):
        path, _ = dump(command, point, scratch / "exact")
        known = set(unit.keys)
        exact = call(read_unit, path, point.view, command, Path(f"{bitcode}-exact.bc"), known)
        twins = {function.key.name: function for function in unit.functions}
        found = {function.key: function for function in unit.functions}
        found |= {f.key: _with_lines(f, twins.get(f.key.name)) for f in exact.functions}
        unit = unit._replace(functions=[found[key] for key in exact.keys], keys=exact.keys)
    included = os.fsdecode(headers.read_bytes()).splitlines() if headers.exists() else []
    named = (flag.rpartition("=")[2] for flag in command.flags)  # such as a `-fprofile-list`
    files = [str(command.source), *(re.sub(r"\\(.)", r"\1", name) for name in included)]
    files += [name for name in named if os.path.isfile(os.path.join(command.folder, name))]
    return CompiledUnit(
        unit,
        {os.path.join(command.folder, name) for name in files},
        set(map(str, search_path(log, command.folder))),
    )


def _with_lines(function: Instrumented, twin: Instrumented | None) -> Instrumented:
    """Give each block the locations of the one with the same instructions in `twin`."""
    if not twin:
        return function
    ours, theirs = (
        [tuple(step[:2] for step in body) for body in f.listing.bodies] for f in (function, twin)
    )
    runs = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    same = {a + i: b + i for a, b, size in runs for i in range(size)}
    bodies = [
        twin.listing.bodies[same[block]] if block in same else body
        for block, body in enumerate(function.listing.bodies)
    ]
    conditions = {
        b: twin.conditions.get(same.get(b, -1), c) for b, c in function.conditions.items()
    }
    unused, sites = list(twin.sites), []
    for site in function.sites:
        found = [s for s in unused if (s.kind, s.block) == (site.kind, same.get(site.block))]
        sites.append(site._replace(condition=found[0].condition) if found else site)
        unused = [each for each in unused if each not in found[:1]]
    listing = twin.listing._replace(bodies=bodies)
    return copy.replace(
        function,
        listing=listing,
        listing_fingerprint=listing.fingerprint(),
        conditions=conditions,
        sites=sites,
    )
