"""Sample profiles, which `-fprofile-sample-use` reads and AutoFDO's tools write.

`llvm-profdata` converts their forms to and from text, which has a line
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

_SAMPLE = re.compile(r"(?m)^ (\d+)(?:\.(\d+))?: (\d+)(.*)")

type LineLocation = tuple[int, int]
"""An offset and a discriminator."""


class FunctionSamples(NamedTuple):
    symbol: str
    entries: int
    counts: Mapping[LineLocation, int]
    callees: Mapping[LineLocation, Mapping[str, int]]


def read(path: Path) -> dict[str, FunctionSamples] | None:
    """By symbol, with the counts of inlined code given back to their functions.

    None if the file is no sample profile, in any of their forms.
    """
    with tempfile.TemporaryDirectory() as folder:
        clean, flat = Path(folder, "clean"), Path(folder, "flat")
        clean.write_bytes(normalized_content(path))
        layout = "--convert-sample-profile-layout=flat"
        try:
            tools.run("llvm-profdata", "merge", "--sample", "--text", layout, clean, "-o", flat)
        except HotorderError:
            return None
        text = os.fsdecode(flat.read_bytes())
    if "!CFGChecksum" in text:
        raise HotorderError(f"{path} counts pseudo probes, and hotorder reads samples by line")
    functions = {}
    for symbol, entries, body in re.findall(r"(?m)^(\S.*):\d+:(\d+)\n((?: .*\n)*)", text):
        counts, callees = {}, {}
        for offset, discriminator, count, calls in _SAMPLE.findall(body):
            counts[location := (int(offset), int(discriminator or 0))] = int(count)
            callees[location] = {name: int(n) for name, n in re.findall(r"(\S+):(\d+)", calls)}
        functions[symbol] = FunctionSamples(symbol, int(entries), counts, callees)
    return functions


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
