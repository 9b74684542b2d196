"""The profile that `llvm-bolt -data` reads. Each line is a branch or a call:

    1 FROM OFFSET 1 TO OFFSET MISPREDICTIONS COUNT

The offsets are hexadecimal, from the symbols before them. `0 [unknown] 0` is any other place.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hotorder.llvm.elf import Symbol

type CodePoint = tuple[Symbol, int] | None
"""A function and an address in it."""


class BranchCount(NamedTuple):
    source: CodePoint
    target: CodePoint
    times: int


def write(transfers: Iterable[BranchCount], path: Path) -> None:
    lines = (f"{_spelt(a)} {_spelt(b)} 0 {times}\n" for a, b, times in transfers if times > 0)
    path.write_bytes(os.fsencode("".join(lines)))


def _spelt(point: CodePoint) -> str:
    """BOLT numbers the local symbols of one name."""
    if not point:
        return "0 [unknown] 0"
    symbol, address = point
    name = f"{symbol.name}/{symbol.ordinal}" if symbol.ordinal else symbol.name
    return f"1 {name} {address - symbol.address:x}"
