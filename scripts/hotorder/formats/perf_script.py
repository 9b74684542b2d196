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
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError

MAGIC = b"PERFILE"
_OPTIONS = "--fields=pid,period,event,ip,dso", "--show-mmap-events", "--max-stack=2", "--no-inline"
"""With no time and no symbol, perf is faster and most lines repeat."""
_EVENT = r"[a-z][\w:/=,.-]*"
_TIME = re.compile(r" (?:\[\d+\] +)?\d+\.\d{6,9}:")
_NEXT_RECORD = re.compile(r"\n(?=[^\t\n])")
_HEAD = re.compile(rf"(-?\d+)(?:/\d+)? +(?:(\d+) +)?({_EVENT}):(?=\s)")
_FRAME = re.compile(r"(?m)^\s+([0-9a-f]+) (?:(.*?)(?:\+0x([0-9a-f]+))? )?\(([/\[].*)\)\s*$")
_MMAP = re.compile(r"RECORD_MMAP2? (\d+)/\d+: \[(\w+)\((\w+)\) @ (\w+).*?\]: \S+ (.*\S)")
_TIMER = re.compile(r"(cpu|task)-clock|cycles")


class SampledAddress(NamedTuple):
    pid: int
    address: int
    symbol: str
    offset: int | None
    """From the symbol."""
    file: str


class Sample(NamedTuple):
    times: int
    """How many equal ones there are."""
    period: int
    chain: Sequence[SampledAddress]
    """Where it was taken, and with call chains where that function was to return to."""


class MemoryMap(NamedTuple):
    """Where a process has a file, from `offset` on."""

    pid: int
    addresses: range
    offset: int


class Script(NamedTuple):
    """`maps` and `build_ids` go by the name of a file. Saved text may have neither."""

    samples: Sequence[Sample]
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
    return Script(_samples(text, path), maps, build_ids)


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


def _samples(text: str, path: Path) -> list[Sample]:
    """Those of the timer that has the most."""
    by_event = defaultdict[str, list[Sample]](list)
    for record, times in Counter(_NEXT_RECORD.split(text)).items():
        head = _HEAD.search(record)
        if head and (frames := _FRAME.findall(record[head.end() :])):
            chain = [
                SampledAddress(
                    int(head[1]), int(ip, 16), name, int(at, 16) if at else None, _file(file)
                )
                for ip, name, at, file in frames[:2]
            ]
            by_event[head[3]].append(Sample(times, int(head[2] or 1), chain))
    if not (timers := [samples for event, samples in by_event.items() if _TIMER.search(event)]):
        others = f", only of {', '.join(by_event)}" if by_event else ""
        raise HotorderError(f"{path} has no samples of a timer{others}; record with -e cpu-clock")
    return max(timers, key=lambda samples: sum(sample.times for sample in samples))


def _file(name: str) -> str:
    return name.removesuffix(" (deleted)")
