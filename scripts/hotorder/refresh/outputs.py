"""Counts by source line: as a sample profile, as lcov's tracefile, and for `hotorder show`."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from hotorder.formats.lcov import FileCoverage
from hotorder.formats.profdata import EXTERNAL
from hotorder.formats.sample import FunctionSamples, LineLocation
from hotorder.llvm.listing import Listing
from hotorder.llvm.site_kinds import CALL_TARGETS
from hotorder.refresh.counts import ProfiledFunction


def line_counts(profiled: ProfiledFunction) -> Counter[int]:
    """How often each of the listing's lines ran: its hottest block, summed over inlined copies."""
    listing, copies = profiled.function.listing, dict[tuple[int, int | None], int]()
    for count, _, location in _located(profiled):
        line, _, _, _, call, _ = listing.locations[location]
        copies[line, call] = max(count, copies.get((line, call), 0))
    counts = Counter[int]()
    for (line, _), count in copies.items():
        counts[line] += count
    return counts


def as_coverage(functions: Iterable[ProfiledFunction]) -> dict[str, FileCoverage]:
    """The instances of a template are added up."""
    files = defaultdict[str, FileCoverage](FileCoverage)
    for profiled in (each for each in functions if each.function.listing.first_line):
        function, listing, profile = profiled.function, profiled.function.listing, profiled.profile
        of = [files[os.path.normpath(file)] for _, _, file in listing.definitions]
        of[0].functions[listing.first_line, function.name] += int(profile.blocks[0])
        counts = {(0, listing.first_line): int(profile.blocks[0])}
        for line, count in line_counts(profiled).items():
            definition, number, _, _ = listing.lines[line]
            counts[definition, number] = max(count, counts.get((definition, number), 0))
        for (definition, number), count in counts.items():
            of[definition].lines[number] += count
        on_line = Counter[int]()
        for block, body in enumerate(listing.bodies):
            operation, _, location = body[-1]
            if operation in ("br", "switch") and location is not None:
                definition, number, _, _ = listing.lines[listing.locations[location][0]]
                for i, target in enumerate(function.successors[block] if number else ()):
                    taken = int(profile.edges[block, target])
                    of[definition].branches[number, on_line[number], i] += taken
                on_line[number] += 1
    return files


def as_samples(functions: Iterable[ProfiledFunction]) -> Iterator[FunctionSamples]:
    """Those that ran. clang takes the count of a block from its hottest location."""
    for profiled in (each for each in functions if any(each.profile.blocks)):
        function, listing = profiled.function, profiled.function.listing
        offsets = line_locations(listing)
        counts: dict[LineLocation, int] = {}
        callees = defaultdict[LineLocation, Counter[str]](Counter)
        for count, operation, location in _located(profiled):
            counts[offsets[location]] = max(count, counts.get(offsets[location], 0))
            if operation[0] == "@" and not operation.startswith("@llvm."):
                callees[offsets[location]][operation.lstrip("@;")] += count
        for site in function.sites:
            if site.kind == CALL_TARGETS and (at := site.condition.location) is not None:
                for name, times in profiled.value_counts(site).items():
                    if EXTERNAL not in name:
                        callees[offsets[at]][name.rpartition(";")[2]] += int(times)
        if counts:
            yield FunctionSamples(function.name, int(profiled.profile.blocks[0]), counts, callees)


def line_locations(listing: Listing) -> list[LineLocation]:
    """Each location as a sample profile names it."""
    return [
        ((listing.lines[line][1] - listing.first_line) % 2**16, discriminator)
        for line, _, discriminator, *_ in listing.locations
    ]


def _located(profiled: ProfiledFunction) -> Iterator[tuple[int, str, int]]:
    """The count, the operation and the location of each instruction that has a line."""
    listing = profiled.function.listing
    for count, body in zip(profiled.profile.blocks, listing.bodies, strict=True):
        for operation, _, location in body:
            if location is not None and listing.lines[listing.locations[location][0]][1]:
                yield int(count), operation, location
