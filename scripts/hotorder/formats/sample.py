"""Sample profiles, which `-fprofile-sample-use` reads and AutoFDO's tools write.

clang itself reads one for us, so there is no parser here. The text form that we write has a line
`symbol:total:entries` for each function, and under it, for each location,

    OFFSET[.DISCRIMINATOR]: COUNT [CALLEE:COUNT]...

where the offset counts lines from the function's first.
"""

import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.formats.profdata import normalized_content
from hotorder.llvm import tools

type LineLocation = tuple[int, int]
"""An offset and a discriminator."""


class FunctionSamples(NamedTuple):
    symbol: str
    entries: int
    counts: Mapping[LineLocation, int]
    callees: Mapping[LineLocation, Mapping[str, int]]


def flatten(path: Path, output: Path) -> bool:
    """Save a sample profile with the counts of inlined code given back to their functions.

    Returns whether the file is a sample profile, in any of their forms.
    """
    (clean := output.with_suffix(".clean")).write_bytes(normalized_content(path))
    layout = "--convert-sample-profile-layout=flat"
    try:
        tools.run("llvm-profdata", "merge", "--sample", "--extbinary", layout, clean, "-o", output)
    except HotorderError:
        return False
    return True


def write(functions: Iterable[FunctionSamples], path: Path) -> None:
    """Save them in the binary form. Static functions of one name are added up."""
    lines = []
    for symbol, entries, counts, callees in sorted(functions, key=lambda each: each.symbol):
        lines.append(f"{symbol}:{sum(counts.values())}:{entries}")
        for location, count in sorted(counts.items()):
            calls = sorted(callees.get(location, {}).items())
            named = "".join(f" {callee}:{times}" for callee, times in calls if times)
            lines.append(f" {location[0]}.{location[1]}: {count}{named}")
    with tempfile.TemporaryDirectory() as folder:
        (text := Path(folder, "text")).write_bytes(os.fsencode("\n".join([*lines, ""])))
        tools.run("llvm-profdata", "merge", "--sample", "--extbinary", text, "-o", path.absolute())


def overlap(one: Path, other: Path) -> float:
    """How much two sample profiles have in common, in percent, as `llvm-profdata` measures it."""
    answer = tools.run("llvm-profdata", "overlap", "--sample", one, other).stdout
    return float(re.findall(r"Whole program sample overlap: ([\d.]+)%", answer)[0])
