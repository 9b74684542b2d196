"""How often the blocks of a binary ran, given its timer samples."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hotorder.core.profile import Profile
from hotorder.flow.likelihood import Balance, Measurement, most_likely
from hotorder.formats.perf import BinarySamples
from hotorder.llvm.elf import Binary
from hotorder.machine import prior
from hotorder.machine.cfg import MachineCall, MachineFunction, read_functions
from hotorder.machine.cost import BlockTime, block_time
from hotorder.machine.pointers import address_taken

CALLS_SPREAD, POINTER_SPREAD = 0.15, 5
"""Of a function's entries against the calls to it, and of more entries if its address is taken."""
CHAIN_SPREAD = 0.5
"""Of the calls from one site against its share of the callee's samples. Calls differ in length."""
LONGEST_CALL = 15
"""In bytes."""


class SampledFunction(NamedTuple):
    function: MachineFunction
    profile: Profile
    """Its counts are in the samples that code of cost 1 would draw."""
    times: Sequence[BlockTime]
    targets: Mapping[int, Mapping[MachineFunction, float]]
    """For the address of an indirect call, how often it called each function, by call chains."""


def sampled_functions(binary: Binary, samples: BinarySamples) -> list[MachineFunction]:
    return list(read_functions(binary, {s for at in samples.at if (s := binary.function_at(at))}))


def infer(
    binary: Binary, functions: Sequence[MachineFunction], samples: BinarySamples
) -> list[SampledFunction]:
    times = [[block_time(f, block, samples.at) for block in range(len(f))] for f in functions]
    measurements = [
        Measurement({(number, block): time.cost}, time.samples, time.spread)
        for number, function in enumerate(functions)
        for block, time in enumerate(times[number])
        if function.bodies[block] and block in function.reached
    ]
    shares = _call_shares(functions, samples)
    balances = [*_entries_as_called(binary, functions), *_calls_as_chained(shares)]
    priors = [prior.probabilities(function) for function in functions]
    profiles = most_likely(functions, priors, measurements, balances)
    targets = [defaultdict[int, dict[MachineFunction, float]](dict) for _ in functions]
    for (caller, call, callee), share in shares.items():
        if call.target is None:
            targets[caller][call.address][functions[callee]] = share * profiles[callee].blocks[0]
    return [*map(SampledFunction, functions, profiles, times, targets, strict=True)]


def _entries_as_called(binary: Binary, functions: Sequence[MachineFunction]) -> Iterator[Balance]:
    calls = defaultdict[int | None, Counter[tuple[int, int]]](Counter)
    for number, function in enumerate(functions):
        for call in function.calls:
            calls[call.target][number, call.block] += 1
    taken = address_taken(binary, [function.symbol.address for function in functions])
    for number, function in enumerate(functions):
        if made := calls[function.symbol.address]:
            excess = POINTER_SPREAD if function.symbol.address in taken else CALLS_SPREAD
            yield Balance(made, {(number, 0): 1}, CALLS_SPREAD, excess)


type _CallShares = Mapping[tuple[int, MachineCall, int], float]
"""For a caller, its call and the callee, the fraction of the callee's samples under that call."""


def _call_shares(functions: Sequence[MachineFunction], samples: BinarySamples) -> _CallShares:
    """Without frame pointers most chains are wrong, so a return address must follow a fit call."""
    owners = {address: number for number, f in enumerate(functions) for address in f.block_at}
    calls = {call.address: call for function in functions for call in function.calls}
    under = defaultdict[tuple[int, MachineCall, int], float](float)
    totals = defaultdict[int, float](float)
    for (back, address), times in samples.returns.items():
        before = next((a for a in range(back - 1, back - LONGEST_CALL, -1) if a in owners), 0)
        call, callee = calls.get(before), owners.get(address)
        if not call or callee is None or back not in owners:
            continue
        if call.target in (None, functions[callee].symbol.address):
            under[owners[before], call, callee] += times
            totals[callee] += times
    return {key: times / totals[key[2]] for key, times in under.items()}


def _calls_as_chained(shares: _CallShares) -> Iterator[Balance]:
    entries = defaultdict[tuple[int, MachineCall], dict[tuple[int, int], float]](dict)
    for (caller, call, callee), share in shares.items():
        entries[caller, call][callee, 0] = share
    for (caller, call), entered in entries.items():
        yield Balance({(caller, call.block): 1}, entered, CHAIN_SPREAD, CHAIN_SPREAD)
