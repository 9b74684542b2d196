"""From recordings of perf to the counts of machine blocks, and the recordings that are refused."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.formats import perf
from hotorder.llvm.elf import Binary, read_binaries
from hotorder.machine.counts import SampledFunction, infer, sampled_functions
from hotorder.refresh.report import FEW_SAMPLES, Sampling

LEAST_SAMPLES = 500
LEAST_ALIGNED = 0.95
"""The fraction of samples that must be at the start of an instruction. By chance a quarter is."""


class SampledProgram(NamedTuple):
    functions: Mapping[Binary, Sequence[SampledFunction]]
    total: int
    period: float
    """Both are as in `perf.PerfSamples`."""

    def sampling(self, used: Sequence[SampledFunction]) -> Sampling:
        """What to report if these functions went into a profile."""
        blocks = [
            (count, time.samples)
            for each in used
            for count, time in zip(each.profile.blocks[1:-1], each.times[1:-1], strict=True)
        ]
        sparse = sum(count for count, samples in blocks if samples < FEW_SAMPLES)
        return Sampling(
            self.total,
            round(sum(samples for _, samples in blocks)),
            100 * sparse / sum(count for count, _ in blocks),
        )


def sampled_program(paths: Sequence[Path], binaries: Sequence[Path]) -> SampledProgram:
    recording = perf.read(paths, read_binaries(binaries) if binaries else [])
    if (found := sum(sum(each.at.values()) for each in recording.samples.values())) < LEAST_SAMPLES:
        raise HotorderError(
            f"too few samples: {found:.0f} in {', '.join(map(str, binaries))}, and it takes "
            f"{LEAST_SAMPLES}; record for longer, or more often with perf's -F"
        )
    inferred = {}
    for binary, samples in recording.samples.items():
        functions = sampled_functions(binary, samples)
        starts = {address for function in functions for address in function.block_at}
        inside = {address: n for address, n in samples.at.items() if binary.function_at(address)}
        if sum(inside[at] for at in starts & inside.keys()) < LEAST_ALIGNED * sum(inside.values()):
            raise HotorderError(
                f"{binary.path} is not the file that was sampled: its instructions lie elsewhere"
            )
        if functions:
            inferred[binary] = infer(binary, functions, samples)
    if not inferred:
        raise HotorderError(f"no sample is in a function of {binaries[0]}")
    return SampledProgram(inferred, recording.total, recording.period)
