"""A snapshot from GCC's counts, which are of source lines and not of clang's blocks.

The counts of a function's lines are soft constraints on its blocks as clang's front end emits them.
The two compilers disagree on a few lines, and conservation of flow outvotes those.
"""

import filecmp
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hotorder.core.calls import call_counts
from hotorder.core.errors import HotorderError
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.flow.constraints import SoftConstraint
from hotorder.flow.fit import fit
from hotorder.formats.gcov import FileLine, LineCounts
from hotorder.formats.profdata import Profdata
from hotorder.llvm.demangle import readable
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.source_text import read_lines
from hotorder.match.alignment import destinations
from hotorder.match.edited_functions import grouped
from hotorder.match.paths import CXX_LIBRARY, common_suffix
from hotorder.refresh.builds import Build
from hotorder.refresh.carry_program import callers_first
from hotorder.refresh.counts import edge_record, no_evidence
from hotorder.refresh.snapshot import Stage

# Relative to the count of a line, which weighs 1.
ENTRY_WEIGHT, BRANCH_WEIGHT, ARC_WEIGHT = 2, 0.5, 0.3
"""Of a function's entries, of how often a branch ran, and of how often it took each edge."""
ROUNDS = 3
"""The passes over the call graph. The first does not know all calls to a template's instances."""
AT_LEAST = -0.999
"""The skew of a lower bound."""
MOST_MOVED = 0.1
"""The fraction of functions that may begin on another line than GCC says, as under an `#ifdef`."""


def stage_of_lines(counts: LineCounts, build: Build, partial: bool) -> Stage:
    files = _same_files({f.listing.definitions[0][2] for f in build.functions}, counts)
    if not partial:
        _require_same_lines(build.functions, files, counts)
    stated, entered = {}, Counter[Instrumented]()
    for function in build.functions:
        if file := files.get(function.listing.definitions[0][2]):
            stated[function] = list(_line_constraints(function, file, counts))
            entered[function] = counts.entries[file.name, function.name]
    profiles = _with_calls(stated, entered)
    known = (f for f in stated if stated[f] or (len(f) == 1 and profiles[f].blocks[0]))
    return Stage(Profdata([], {f.key: edge_record(profiles[f]) for f in known}), build)


class _GccFile(NamedTuple):
    """GCC's name for one of our files, and its numbers for our lines if they are not the same."""

    name: str
    numbers: Mapping[int, int] | None = None

    def line(self, number: int) -> FileLine:
        return self.name, number if self.numbers is None else self.numbers.get(number, 0)


def _same_files(ours: set[str], counts: LineCounts) -> dict[str, _GccFile]:
    """The tree may have moved since the run, and GCC may use another release of the C++ library."""
    by_name = grouped(sorted({file for file, _ in counts.lines}), os.path.basename)
    found = {}
    for file in filter(os.path.isfile, ours):
        namesakes, path = by_name[os.path.basename(file)], os.path.normpath(file)
        namesakes = [name for name in namesakes if (CXX_LIBRARY in name) == (CXX_LIBRARY in path)]
        if name := max(namesakes, key=lambda name: common_suffix(name, path), default=None):
            differs = CXX_LIBRARY in name and not (os.path.isfile(name) and filecmp.cmp(name, file))
            found[file] = _GccFile(name, _same_lines(file, name) if differs else None)
    return found


def _same_lines(ours: str, theirs: str) -> dict[int, int]:
    runs = SequenceMatcher(None, read_lines(Path(ours)), read_lines(Path(theirs)))
    return {a + i: b + i for a, b, size in runs.get_matching_blocks() for i in range(1, size + 1)}


def _require_same_lines(
    functions: Sequence[Instrumented], files: Mapping[str, _GccFile], counts: LineCounts
) -> None:
    starts = {
        function: counts.starts[file.name, function.name]
        for function in functions
        if (file := files.get(function.listing.definitions[0][2])) and file.numbers is None
        if (file.name, function.name) in counts.starts
    }
    moved = [function for function, line in starts.items() if line != function.listing.first_line]
    if len(moved) > MOST_MOVED * len(starts):
        raise HotorderError(
            f"the profile is not that of the old build: {len(moved)} functions begin on other "
            f"lines, first {readable(moved[0].name)!r}; use the sources that it was made with"
        )


def _line_constraints(
    function: Instrumented, file: _GccFile, counts: LineCounts
) -> Iterator[SoftConstraint]:
    """gcov counts how often control came to a line from another, or went round a loop within it."""
    listing = function.listing
    blocks: dict[FileLine, set[int]] = defaultdict(set)
    branches: dict[FileLine, list[int]] = defaultdict(list)
    for block, body in enumerate(listing.bodies):
        for operation, _, location in body:
            if location is not None and operation != "jump":
                definition, number, _, _ = listing.lines[listing.locations[location][0]]
                if not definition and file.line(number) in counts.lines:
                    blocks[file.line(number)].add(block)
                    if operation in ("br", "switch"):
                        branches[file.line(number)].append(block)
    forest = find_loops(function)
    for line, members in blocks.items():
        members |= _only_jumps_after(function, members)
        terms = Counter[object]({0: 1} if 0 in members else {})
        for block in members:
            loop = forest.innermost[block]
            is_within = loop and loop.header == block and members >= set(loop.blocks)
            latches = loop.latches if loop and is_within else ()
            sources = function.predecessors[block]
            terms.update((u, block) for u in sources if u not in members or u in latches)
        yield SoftConstraint(terms, counts.lines[line], 1)
        yield from _arc_constraints(function, branches[line], counts.arcs.get(line, ()))
    # gcov sees only the calls that GCC did not inline, so they are a lower bound.
    if (first := file.line(listing.first_line)) in counts.entries_at:
        yield SoftConstraint({0: 1}, counts.entries_at[first], ENTRY_WEIGHT, AT_LEAST)


def _only_jumps_after(function: Instrumented, blocks: set[int]) -> set[int]:
    """The blocks without code that only `blocks` lead to, which are on the same line."""
    return {
        successor
        for block in blocks
        for successor in function.successors[block]
        if not function.tokens[successor] and blocks.issuperset(function.predecessors[successor])
    }


def _arc_constraints(
    function: Instrumented, branches: Sequence[int], copies: Sequence[Sequence[int]]
) -> Iterator[SoftConstraint]:
    """Both compilers list a line's branches, and the successors of each, in the source's order.

    So they are paired if they are equally many. GCC repeats a line's arcs for each inlined copy.
    """
    edges = []
    for block in branches:  # the block that ends the lifetimes of a `for` stands before its body
        ahead = zip(destinations(function)[block], function.successors[block], strict=True)
        edges += [(block, successor) for _, successor in sorted(ahead)]
    if not edges or not copies or any(len(arcs) % len(edges) for arcs in copies):
        return
    taken = {
        edge: sum(sum(arcs[i :: len(edges)]) for arcs in copies) for i, edge in enumerate(edges)
    }
    for block in branches:
        runs = sum(taken[block, v] for v in function.successors[block])
        yield SoftConstraint({block: 1}, runs, BRANCH_WEIGHT)
    yield from (SoftConstraint({e: 1}, count, ARC_WEIGHT) for e, count in taken.items())


def _with_calls(
    stated: Mapping[Instrumented, Sequence[SoftConstraint]], entered: Mapping[Instrumented, int]
) -> dict[Instrumented, Profile]:
    """Fit each function to its lines, and to the calls that the functions before it make.

    Little is left of the lines of a small function once GCC has inlined it, so its callers know
    best how often it ran. The instances of a template share their lines, and so do the copies of a
    static function in a header. They divide the counts as they are called, or as gcov saw them
    `entered`, if more.
    """

    @cache
    def fitted(function: Instrumented, entries: int) -> Profile:
        known = [*stated[function], SoftConstraint({0: 1}, entries, ENTRY_WEIGHT, AT_LEAST)]
        if not any(constraint.total for constraint in known):
            return Profile.zero(function)
        return fit(function, [*known, *no_evidence(function)])

    groups = grouped(stated, lambda f: (f.listing.definitions[0][2], f.listing.first_line))
    group_of = {function: group for group in groups.values() for function in group}
    profiles, called = dict[Instrumented, Profile](), defaultdict[str, float](float)
    made = defaultdict[Instrumented, Mapping[str, float]](dict)
    for function in callers_first([*stated], {}) * ROUNDS:
        entries = {f: max(round(called[f.key.name]), entered[f]) for f in group_of[function]}
        total = sum(entries.values())
        share = entries[function] / total if total else 1 / len(entries)
        profiles[function] = (
            fitted(function, total).scaled(share) if share else Profile.zero(function)
        )
        before, made[function] = made[function], call_counts(function.calls, profiles[function])
        for callee in {*before, *made[function]}:
            called[callee] += made[function].get(callee, 0) - before.get(callee, 0)
    return profiles
