"""What clang makes of the same timer samples without hotorder: two profiles by source line.

`raw` gives each location the samples of its hottest instruction, as AutoFDO's `create_llvm_prof`
does without branch records. `spread` first divides a block's samples evenly among its instructions.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from hotorder.formats import perf
from hotorder.llvm.disassembly import Frame, inline_stacks
from hotorder.llvm.elf import read_binaries
from hotorder.machine.counts import sampled_functions

SCALE = 1000
"""Keeps a share of one sample from being rounded to 0."""


@dataclass
class _Inlined:
    """The samples of one copy of a function, by the offset of each line from its first."""

    lines: Counter[int] = field(default_factory=Counter)
    callees: dict[tuple[int, str], _Inlined] = field(default_factory=lambda: defaultdict(_Inlined))

    @property
    def total(self) -> int:
        return self.lines.total() + sum(callee.total for callee in self.callees.values())

    def text(self, indent: str) -> Iterator[str]:
        yield from (f"{indent}{offset}: {count}" for offset, count in sorted(self.lines.items()))
        for (offset, symbol), callee in self.callees.items():
            yield f"{indent}{offset}: {symbol}:{callee.total}"
            yield from callee.text(f"{indent} ")


def write_profiles(recording: Path, executable: Path, raw: Path, spread: Path) -> None:
    """In the text form of `-fprofile-sample-use`."""
    (binary,) = read_binaries([executable])
    samples = perf.read([recording], [binary]).samples[binary]
    functions = sampled_functions(binary, samples)
    bodies = [[each.address for each in body] for f in functions for body in f.bodies if body]
    stacks = inline_stacks(binary, [address for body in bodies for address in body])
    even = {
        at: sum(samples.at[each] for each in body) / len(body) for body in bodies for at in body
    }
    entries = [function.symbol.address for function in functions]
    raw.write_text(_as_text(samples.at, stacks, entries))
    spread.write_text(_as_text(even, stacks, entries))


def _as_text(
    counts: Mapping[int, float], stacks: Mapping[int, tuple[Frame, ...]], entries: list[int]
) -> str:
    def offset(frame: Frame) -> int:
        return (frame.line - frame.first_line) % 2**16

    functions, heads = defaultdict[str, _Inlined](_Inlined), Counter[str]()
    for address, count in counts.items():
        if (stack := stacks.get(address)) and stack[-1].line:
            copy = functions[stack[0].symbol]
            for caller, callee in pairwise(stack):
                copy = copy.callees[offset(caller), callee.symbol]
            copy.lines[offset(stack[-1])] = max(copy.lines[offset(stack[-1])], round(SCALE * count))
    for address in entries:
        heads[stacks[address][0].symbol] += round(SCALE * counts.get(address, 0))
    return "".join(
        "\n".join([f"{symbol}:{own.total}:{heads[symbol]}", *own.text(" "), ""])
        for symbol, own in functions.items()
    )
