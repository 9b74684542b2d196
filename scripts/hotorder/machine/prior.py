"""How a branch of machine code is likely to go, if nothing was measured.

The compiler has predicted each branch, and laid the code out by that. So this reads the layout.
"""

from hotorder.core.loops import find_loops
from hotorder.flow.propagate import Probabilities
from hotorder.machine.cfg import MachineFunction

FALLS_THROUGH, STAYS_IN_LOOP, NEVER_RETURNS = 1.5, 4, 0.01
"""The odds of an edge that does so, against one that does not."""


def probabilities(function: MachineFunction) -> Probabilities:
    forest = find_loops(function)

    def odds(block: int, target: int) -> float:
        loop, body = forest.innermost[block], function.bodies[target]
        is_dead_end = body and not function.successors[target] and body[-1].mnemonic[0] not in "rj"
        return (
            (FALLS_THROUGH if target == block + 1 else 1)
            * (STAYS_IN_LOOP if loop and forest.holds(loop, target) else 1)
            * (NEVER_RETURNS if is_dead_end else 1)
        )

    weights = [[odds(u, v) for v in targets] for u, targets in enumerate(function.successors)]
    return [[weight / total for weight in each] for each in weights for total in [sum(each)]]
