"""Recordings of `perf record`, as samples at the addresses that a binary's file has.

Each process loads a position-independent file at an address of its own. A recording's memory maps
tell which. Saved text seldom has those, and then its offsets from symbols do.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.formats.perf_script import MemoryMap, SampledAddress, Script, read_script
from hotorder.llvm.elf import Binary

PAGE = 4096

type _Addresses = dict[SampledAddress, int]


@dataclass
class BinarySamples:
    """A sample with the mean period counts as 1."""

    at: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    returns: dict[tuple[int, int], float] = field(default_factory=lambda: defaultdict(float))
    """From call chains: by where the sampled function was to return to, and where it was."""


class PerfSamples(NamedTuple):
    samples: Mapping[Binary, BinarySamples]
    total: int
    """The samples in all files, and in the kernel."""
    period: float
    """The mean nanoseconds or cycles from one sample to the next."""


def read(paths: Sequence[Path], binaries: Sequence[Binary]) -> PerfSamples:
    scripts = [read_script(path) for path in paths]
    total = sum(sample.times for script in scripts for sample in script.samples)
    mean = sum(s.times * s.period for script in scripts for s in script.samples) / total
    found = {binary: BinarySamples() for binary in binaries}
    for path, script in zip(paths, scripts, strict=True):
        for file, binary in _sampled_files(path, script, binaries).items():
            own = {each for sample in script.samples for each in sample.chain if each.file == file}
            maps = script.maps.get(file)
            addresses = _by_maps(own, maps, binary) if maps else _by_symbols(own, binary)
            for times, period, (sampled, *callers) in script.samples:
                if address := addresses.get(sampled):
                    found[binary].at[address] += times * period / mean
                    for back in filter(None, map(addresses.get, callers)):
                        found[binary].returns[back, address] += times * period / mean
    return PerfSamples(found, total, mean)


def _sampled_files(path: Path, script: Script, binaries: Sequence[Binary]) -> dict[str, Binary]:
    """Which of the files in a recording is which binary: by build id, and failing that by name."""
    hits, ids, found = Counter[str](), script.build_ids, dict[str, Binary]()
    for sample in script.samples:
        hits[sample.chain[0].file] += sample.times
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


def _by_maps(
    sampled: Collection[SampledAddress], maps: Sequence[MemoryMap], binary: Binary
) -> _Addresses:
    """A process that was forked has no maps of its own, and its parent's addresses."""
    by_pid = defaultdict(list)
    for each in maps:
        by_pid[each.pid].append(each)

    def offset(at: SampledAddress) -> int | None:
        holding = (each for each in by_pid.get(at.pid, maps) if at.address in each.addresses)
        return next((at.address - each.addresses.start + each.offset for each in holding), None)

    offsets = {at: offset(at) for at in sampled}
    unmapped = (at.address for at in sampled if offsets[at] is None)
    # In call chains, some releases of perf print the offset in the file and not the address.
    if any(binary.function_at(binary.address_of(address)) for address in unmapped):
        offsets = {at: at.address for at in sampled}
    return {at: binary.address_of(each) for at, each in offsets.items() if each is not None}


def _by_symbols(sampled: Collection[SampledAddress], binary: Binary) -> _Addresses:
    """Names may be demangled, and need not be unique. So each process gets the load address that
    puts most of its symbols at the start of a function, and best of a function of that name."""
    starts = {
        (at.pid, at.address - at.offset, at.symbol) for at in sampled if at.offset is not None
    }
    if not starts:
        raise HotorderError(
            f"the samples in {binary.path.name} have no symbols; give the recording itself, or "
            "the text of `perf script --show-mmap-events`"
        )
    by_place_in_page, votes = defaultdict(list), defaultdict[int, Counter[int]](Counter)
    for function in binary.functions:
        by_place_in_page[function.address % PAGE].append(function)
    for pid, start, symbol in starts:
        for function in by_place_in_page[start % PAGE]:
            votes[pid][start - function.address] += 1 + (function.name == symbol)
    loaded = {pid: max(sorted(each), key=each.__getitem__) for pid, each in votes.items()}
    return {at: at.address - loaded[at.pid] for at in sampled if at.pid in loaded}
