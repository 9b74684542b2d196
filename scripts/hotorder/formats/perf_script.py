"""The text that `perf script` prints of a recording.

A sample is a line, or with call chains a line and then one for each frame:

    app 4711 81.064381:  250000 cpu-clock:  562791529191 parse+0x31 (/opt/app)
"""

import os
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError

MAGIC = b"PERFILE"
_OPTIONS = "--fields=pid,period,event,ip,dso", "--show-mmap-events", "--max-stack=2", "--no-inline"
"""With no time and no symbol, perf is faster."""
_EVENT = r"[a-z][\w:/=,.-]*"
_TIME = re.compile(r" (?:\[\d+\] +)?\d+\.\d{6,9}:")
_FRAME = r"([0-9a-f]++) (?:(.*?) )??\(([/\[].*)\)"
_SAMPLE = re.compile(
    rf"(?m)^((?:[^:\n]*+:)+?)\s++{_FRAME}[ \t]*$(?:\n\t *([0-9a-f]+) (?:.*? )??\(\4\))?"
)
"""Its head, its own frame, and the next frame's address if that is in the same file."""
_HEAD = re.compile(rf"(-?\d+)(?:/\d+)? +(?:(\d+) +)?({_EVENT}):$")
_MMAP = re.compile(r"RECORD_MMAP2? (\d+)/\d+: \[(\w+)\((\w+)\) @ (\w+).*?\]: \S+ (.*\S)")
_TIMER = re.compile(r"(cpu|task)-clock|cycles")


type Hit = tuple[int, str, int, int]
"""An address, its `symbol+offset` if the text has that, the address that its function was to return
to or 0, and how many samples have all these. There may be millions, so it is a plain tuple."""


class Series(NamedTuple):
    """The samples of one process in one file."""

    pid: int
    period: int
    file: str
    hits: Sequence[Hit]

    @property
    def size(self) -> int:
        return sum(map(itemgetter(-1), self.hits))


class MemoryMap(NamedTuple):
    """Where a process has a file, from `offset` on."""

    pid: int
    addresses: range
    offset: int


class Script(NamedTuple):
    """`maps` and `build_ids` go by the name of a file. Saved text may have neither."""

    series: Sequence[Series]
    maps: Mapping[str, Sequence[MemoryMap]]
    build_ids: Mapping[str, str]


def is_recording(path: Path) -> bool:
    """Whether it is a perf.data, or the text of one."""
    with path.open("rb") as file:
        start = file.read(2**16)
    if not start:
        raise HotorderError(f"{path} is empty")
    sample = rf"\d +{_EVENT}:\s+[0-9a-f]+ .*\([/\[]".encode()
    return start.startswith(MAGIC) or bool(b"\0" not in start and re.search(sample, start))


def read_script(path: Path) -> Script:
    with path.open("rb") as file:
        is_text = file.read(len(MAGIC)) != MAGIC
    if is_text:
        text, listed = _TIME.sub("", path.read_text("utf-8-sig", "replace")), ""
    else:
        text, listed = _perf("script", path, *_OPTIONS), _perf("buildid-list", path)
    maps = defaultdict(list)
    for pid, *numbers, name in _MMAP.findall(text):
        start, size, offset = (int(number, 0) for number in numbers)
        maps[_file(name)].append(MemoryMap(int(pid), range(start, start + size), offset))
    build_ids = {_file(name): its for its, name in re.findall(r"(?m)^([0-9a-f]+) +(.*)", listed)}
    return Script(_series(text, path), maps, build_ids)


def _perf(command: str, path: Path, *options: str) -> str:
    if not shutil.which("perf"):
        raise HotorderError(f"{path} needs perf; install it, or give the text of `perf script`")
    result = subprocess.run(
        ["perf", command, "--force", "--input", path.absolute(), *options],
        env=os.environ | {"DEBUGINFOD_URLS": ""},  # or it may ask a server for debug files
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if result.returncode:
        raise HotorderError(f"perf cannot read {path}: {' '.join(result.stderr.split())[:200]}")
    return result.stdout


def _series(text: str, path: Path) -> list[Series]:
    """Those of the timer that has the most samples."""
    hits = defaultdict[tuple[str, str], list[Hit]](list)
    for (head, address, symbol, file, back), times in Counter(_SAMPLE.findall(text)).items():
        hits[head, file].append((int(address, 16), symbol, int(back, 16) if back else 0, times))
    by_event = defaultdict[str, list[Series]](list)
    for (head, file), own in hits.items():
        if fields := _HEAD.search(head):
            by_event[fields[3]].append(
                Series(int(fields[1]), int(fields[2] or 1), _file(file), own)
            )
    if not (timers := [each for event, each in by_event.items() if _TIMER.search(event)]):
        others = f", only of {', '.join(by_event)}" if by_event else ""
        raise HotorderError(f"{path} has no samples of a timer{others}; record with -e cpu-clock")
    return max(timers, key=lambda timer: sum(series.size for series in timer))


def _file(name: str) -> str:
    return name.removesuffix(" (deleted)")
