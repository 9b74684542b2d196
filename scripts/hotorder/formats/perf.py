"""Recordings of `perf record`, as samples at the addresses that a binary's file has.

Each process loads a position-independent file at an address of its own. A recording's memory maps
tell which. Saved text seldom has those, and then its offsets from symbols do.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.formats.perf_script import Hit, MemoryMap, Script, Series, read_script
from hotorder.llvm.elf import Binary

PAGE = 4096

type _Shifted = Iterator[tuple[Series, int]]
"""Samples, each with what to add to their addresses to get those of the file."""


@dataclass
class BinarySamples:
    """A sample with the mean period counts as 1."""

    at: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    returns: dict[tuple[int, int], float] = field(default_factory=lambda: defaultdict(float))
    """From call chains: by where the sampled function was to return to, and where it was."""

    def add(self, hits: Sequence[Hit], shift: int, weight: float) -> None:
        for address, _, back, times in hits:
            self.at[address + shift] += times * weight
            if back:
                self.returns[back + shift, address + shift] += times * weight


class PerfSamples(NamedTuple):
    samples: Mapping[Binary, BinarySamples]
    total: int
    """The samples in all files, and in the kernel."""
    period: float
    """The mean nanoseconds or cycles from one sample to the next."""


def read(paths: Sequence[Path], binaries: Sequence[Binary]) -> PerfSamples:
    scripts = [read_script(path) for path in paths]
    sizes = [(series.size, series.period) for script in scripts for series in script.series]
    total = sum(size for size, _ in sizes)
    mean = sum(size * period for size, period in sizes) / total
    found = {binary: BinarySamples() for binary in binaries}
    for path, script in zip(paths, scripts, strict=True):
        for file, binary in _sampled_files(path, script, binaries).items():
            own, maps = [s for s in script.series if s.file == file], script.maps.get(file)
            for series, shift in _by_maps(own, maps, binary) if maps else _by_symbols(own, binary):
                found[binary].add(series.hits, shift, series.period / mean)
    return PerfSamples(found, total, mean)


def _sampled_files(path: Path, script: Script, binaries: Sequence[Binary]) -> dict[str, Binary]:
    """Which of the files in a recording is which binary: by build id, and failing that by name."""
    hits, ids, found = Counter[str](), script.build_ids, dict[str, Binary]()
    for series in script.series:
        hits[series.file] += series.size
    for binary in binaries:
        names = binary.path.name, binary.path.resolve().name
        namesakes = [file for file in hits if os.path.basename(file) in names]
        same = [file for file in hits if ids.get(file) == binary.build_id]
        if not same and (other := next(filter(ids.get, namesakes), None)):
            raise HotorderError(
                f"{binary.path} has the build id {binary.build_id or 'none'}, and the {other} that "
                f"{path} sampled had {ids[other]}; give the very file that ran"
            )
        found |= dict.fromkeys(same or namesakes, binary)
    if not found:
        files = ", ".join([file for file, _ in hits.most_common() if file[0] == "/"][:3])
        cause = f"has no sample in {binaries[0].path}" if binaries else "needs --binary"
        raise HotorderError(f"{path} {cause}; most samples are in {files or 'the kernel'}")
    return found


def _by_maps(sampled: Sequence[Series], maps: Sequence[MemoryMap], binary: Binary) -> _Shifted:
    """A process that was forked has no maps of its own, and its parent's addresses."""
    by_pid = defaultdict(list)
    for each in maps:
        by_pid[each.pid].append(each)

    def map_of(pid: int, address: int) -> MemoryMap | None:
        return next((each for each in by_pid.get(pid, maps) if address in each.addresses), None)

    # In call chains, some releases of perf print the offset in the file and not the address.
    lowest = ((series.pid, min(series.hits)[0]) for series in sampled)
    if any(not map_of(pid, at) and binary.address_of(at) for pid, at in lowest):
        by_pid, maps = defaultdict(list), [MemoryMap(0, range(binary.path.stat().st_size), 0)]
    for series in sampled:
        hits = series.hits
        while hits:  # a process that runs the program again has it at another address
            first = hits[0][0]
            found = map_of(series.pid, first)
            within = found.addresses if found else range(first, first + 1)
            if found and (address := binary.address_of(first - within.start + found.offset)):
                yield series._replace(hits=[h for h in hits if h[0] in within]), address - first
            hits = [hit for hit in hits if hit[0] not in within]


def _by_symbols(sampled: Sequence[Series], binary: Binary) -> _Shifted:
    """Names may be demangled, and need not be unique. So each process gets the load address that
    puts most of its symbols at the start of a function, and best of a function of that name."""
    starts = {
        (series.pid, address - int(offset, 16), name)
        for series in sampled
        for address, symbol, _, _ in series.hits
        for name, _, offset in [symbol.rpartition("+0x")]
        if name
    }
    if not starts:
        raise HotorderError(
            f"the samples in {binary.path.name} have no symbols; give the recording itself, or "
            "the text of `perf script --show-mmap-events`"
        )
    by_place_in_page, votes = defaultdict(list), defaultdict[int, Counter[int]](Counter)
    for function in binary.functions:
        by_place_in_page[function.address % PAGE].append(function)
    for pid, start, name in starts:
        for function in by_place_in_page[start % PAGE]:
            votes[pid][function.address - start] += 1 + (function.name == name)
    shifts = {pid: max(sorted(each), key=each.__getitem__) for pid, each in votes.items()}
    return ((series, shifts[series.pid]) for series in sampled if series.pid in shifts)
