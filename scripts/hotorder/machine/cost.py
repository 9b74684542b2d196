"""How many samples one run of a block draws.

A timer's interrupt waits for the oldest instruction to retire, and the sample has the address of
the next one. So an instruction's samples measure the time of the one before it. That *skid* crosses
the end of a block: the first instruction pays for the jump, or the load, that led to it.
"""

import re
from collections.abc import Mapping
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from hotorder.llvm.disassembly import MachineInstruction
from hotorder.machine.cfg import MachineFunction

COSTS = [
    (r"\w*(div|sqrt)", 10),
    (r"jmp\w* \*", 5),
    (r"call", 2),
    (r"j", 0.25),
    (r"push|pop|nop|lea", 0.5),
    (r"mov\w* .*\(%r[si]p\)$", 0.5),  # a store to the stack or to a global
    (r"mov\w* .*\)$", 1.2),  # any other store
    (r".*\(%r[si]p\)", 1.2),
    (r".*\(", 2.2),  # any other load
    (r"\w*mul|cvt", 1),
    (r"mov", 0.4),
    (r"", 0.6),
]
"""The first pattern that fits gives an instruction's cost. A mean instruction has 1."""
CALL_COST = 1.5
"""What the first instruction of a function pays."""
SPREAD, SHORT = 0.4, 3
"""See `BlockTime.spread`."""
_PATTERN = re.compile("|".join(f"(?P<cost{i}>{pattern})" for i, (pattern, _) in enumerate(COSTS)))


class BlockTime(NamedTuple):
    cost: float
    samples: float

    @property
    def spread(self) -> float:
        """How far the true cost may be from `cost`, as a standard deviation of its logarithm.

        The model knows nothing of caches or of mispredictions. Those even out in a longer block.
        """
        return SPREAD * sqrt(1 + SHORT / self.cost)


def cost_of(instruction: MachineInstruction) -> float:
    match = _PATTERN.match(
        f"{instruction.mnemonic} {instruction.operands.partition('#')[0].strip()}"
    )
    assert match and match.lastgroup
    return COSTS[int(match.lastgroup.removeprefix("cost"))][1]


def block_time(function: MachineFunction, block: int, samples: Mapping[int, float]) -> BlockTime:
    bodies, body = function.bodies, function.bodies[block]
    before = [
        cost_of(bodies[u][-1]) if bodies[u] else CALL_COST for u in function.predecessors[block]
    ]
    costs = [fmean(before or [0]), *map(cost_of, body[:-1])]
    drawn = [samples.get(each.address, 0) for each in body]
    return BlockTime(sum(costs), sum(drawn))
