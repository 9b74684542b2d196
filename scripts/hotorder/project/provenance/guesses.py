"""How a branch goes where the profile says nothing about it: loops go on, and nothing fails.

Projection uses this guess with a tiny weight for a branch that it cannot trace to the profiled
build, and to rank the blocks of a function that never ran.
"""

from hotorder.core.cfg import Function
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.flow.propagate import propagate
from hotorder.project.provenance.copies import LONGEST_STRAIGHT_LINE

STAYING = 15
"""How many times as likely a successor that stays in a loop is as one that leaves it."""


def guess(function: Function, block: int) -> list[float]:
    """The probability of each successor."""
    depth = find_loops(function).depth
    relative = [
        0 if _fails(function, v) else 1 if depth(v) < depth(block) else STAYING
        for v in function.successors[block]
    ]
    return [each / sum(relative) if any(relative) else 1 / len(relative) for each in relative]


def never_ran(function: Function) -> Profile:
    """Counts of 0, with a guess at how the function would run."""
    typical = propagate(function, [guess(function, block) for block in range(len(function))])
    return Profile.zero(function, if_called=typical)


def _fails(function: Function, block: int) -> bool:
    """Whether control goes from a block, with no choice, to a landing pad or an `unreachable`.

    The second is what follows a call that does not return, as in `if (!p) abort();`. A function
    that never ran may have been read without its instructions, and then nothing is known.
    """
    for _ in range(LONGEST_STRAIGHT_LINE if function.origins else 0):
        operations = [operation for operation, _ in function.origins[block]]
        if "landingpad" in operations or operations[-1] == "unreachable":
            return True
        if not function.successors[block] or operations[-1] == "branch":  # a `br` or `switch`
            break
        block = function.successors[block][0]  # a jump's target, or where an invoke returns
    return False
