"""Counts on the machine code of a binary, as BOLT reads them.

Samples of that very binary are there already. Any other profile is on IR: each inlined copy gets
the share of its function's counts that its call has, the source positions of `machine.copies` make
soft constraints of those, and `flow.fit` finds the flow that misses them least.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from hotorder.core.profile import Profile
from hotorder.flow.constraints import SoftConstraint, branch_ratio
from hotorder.flow.fit import fit
from hotorder.formats.fdata import BranchCount
from hotorder.llvm.elf import Binary
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.listing import Listing
from hotorder.llvm.symbols import plain_symbol
from hotorder.machine import prior
from hotorder.machine.cfg import MachineFunction, read_functions
from hotorder.machine.copies import FunctionIndex, InlineCopy, copies_in
from hotorder.machine.listing import listings
from hotorder.match.edited_lines import SourceEdits
from hotorder.refresh.counts import ProfiledFunction

PRIOR_WEIGHT = 0.01
"""Of the predicted probabilities, beside those of `machine.copies`."""
ENTRY_WEIGHT = 1
ROUNDS = 5
"""Through how many levels of inlining a function's runs are followed."""
LEAST_LEFT = 0.001
"""Of a function's runs for its own code, which a pointer or another program may still call."""

type _Shares = Mapping[InlineCopy, float]
"""The fraction of its function's runs that each copy has, if the root, which is first, has all."""
type MachineProfiles = Mapping[MachineFunction, Profile]


def machine_counts(binary: Binary, olds: Sequence[ProfiledFunction]) -> MachineProfiles:
    """The profile of each function of the binary that ran. Its sources may have been edited."""
    ran = [old for old in olds if any(old.profile.blocks)]
    names = {plain_symbol(old.function.name) for old in ran}
    wanted = [s for s in binary.functions if names & {*FunctionIndex.spellings(s.name)}]
    located = dict(listings(binary, list(read_functions(binary, wanted))))
    profiles = _with_edits(olds, located.values())
    index = FunctionIndex(profiles)
    placed = {f: copies_in(f, listing, index) for f, listing in located.items()}
    shares = {f: _shares(copies, profiles) for f, copies in placed.items() if copies}
    left, found = _not_inlined(shares.values()), {}
    for function, own in shares.items():
        constraints = [*_count_constraints(own, profiles), *_prior_constraints(function)]
        found[function] = fit(function, constraints).scaled(left[placed[function][0].function])
    return {function: profile for function, profile in found.items() if any(profile.blocks)}


def _with_edits(
    olds: Sequence[ProfiledFunction], news: Iterable[Listing]
) -> dict[Instrumented, Profile]:
    edits = SourceEdits((old.function.listing for old in olds), news, same_clang=True)
    return {edits.applied(old.function): old.profile for old in olds}


def _shares(copies: Sequence[InlineCopy], profiles: Mapping[Instrumented, Profile]) -> _Shares:
    shares = {copies[0]: 1.0}
    for copy in copies:
        if copy.caller and copy.caller in shares and copy.call_blocks:
            calls = sum(profiles[copy.caller.function].blocks[block] for block in copy.call_blocks)
            entries = profiles[copy.function].blocks[0]
            shares[copy] = shares[copy.caller] * calls / entries if entries else 0
    return shares


def _not_inlined(program: Collection[_Shares]) -> Mapping[Instrumented, float]:
    """The fraction of each function's runs that its inlined copies leave to its own code."""
    left = defaultdict[Instrumented, float](lambda: 1)
    for _ in range(ROUNDS):
        taken = defaultdict[Instrumented, float](float)
        for shares in program:
            root, *inlined = shares
            for copy in inlined:
                taken[copy.function] += left[root.function] * shares[copy]
        left.update((function, max(1 - share, LEAST_LEFT)) for function, share in taken.items())
    return left


def _count_constraints(
    shares: _Shares, profiles: Mapping[Instrumented, Profile]
) -> Iterator[SoftConstraint]:
    root, *_ = shares
    yield SoftConstraint({0: 1}, profiles[root.function].blocks[0], ENTRY_WEIGHT)
    for copy, share in shares.items():
        counts = profiles[copy.function].blocks
        for (blocks, terms), weight in copy.same.items():
            yield SoftConstraint(dict(terms), share * sum(counts[b] for b in blocks), weight)


def _prior_constraints(function: MachineFunction) -> Iterator[SoftConstraint]:
    for block, shares in enumerate(prior.probabilities(function)):
        if len(shares) > 1:
            yield from branch_ratio(function, block, shares, PRIOR_WEIGHT)


def transfers(binary: Binary, profiles: MachineProfiles) -> Iterator[BranchCount]:
    """Each edge and direct call, and the entries of each function that no call accounts for."""
    called = Counter[int]()
    for function, profile in profiles.items():
        own, bodies = function.symbol, function.bodies
        for (u, v), count in profile.edges.items():
            if bodies[u] and bodies[v]:
                source, target = bodies[u][-1].address, bodies[v][0].address
                yield BranchCount((own, source), (own, target), round(count))
        for block, address, start in function.calls:
            if start and (callee := binary.function_at(start)) and callee.address == start:
                called[start] += round(profile.blocks[block])
                yield BranchCount((own, address), (callee, start), round(profile.blocks[block]))
    for function, profile in profiles.items():
        own = function.symbol
        yield BranchCount(None, (own, own.address), round(profile.blocks[0]) - called[own.address])
