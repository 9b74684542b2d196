"""How a branch goes where nothing was counted: loops go on, and nothing fails."""

from hotorder.core.cfg import Function
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.flow.propagate import propagate
from hotorder.project.provenance.copies import LONGEST_LANDING

STAYING = 15
"""The odds of staying in a loop against leaving it."""


def guess(function: Function, block: int) -> list[float]:
    """The probability of each successor."""
    depth = find_loops(function).depth
    odds = [
        0 if _fails(function, v) else 1 if depth(v) < depth(block) else STAYING
        for v in function.successors[block]
    ]
    return [odd / sum(odds) if any(odds) else 1 / len(odds) for odd in odds]


def never_ran(function: Function) -> Profile:
    """Counts of 0, with a guess at how the function would run."""
    typical = propagate(function, [guess(function, block) for block in range(len(function))])
    return Profile.zero(function, if_called=typical)


def _fails(function: Function, block: int) -> bool:
    """Whether a block handles an exception, or leads straight to a call that does not return."""
    for _ in range(LONGEST_LANDING if function.origins else 0):
        operations = [operation for operation, _ in function.origins[block]]
        if "landingpad" in operations or operations[-1] == "unreachable":
            return True
        if not function.successors[block] or operations[-1] == "branch":
            break
        block = function.successors[block][0]
    return False
