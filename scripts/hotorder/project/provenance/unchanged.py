"""Finds the functions that are the same in the profiled build (the reference) and the target.

Their counts are copied, which is exact and much faster than solving for them. When the two builds
are one pass apart, that covers most functions.
"""

from collections import Counter
from collections.abc import Callable, Mapping

from hotorder.core.calls import direct_calls, inlined
from hotorder.core.cfg import Function, Module
from hotorder.core.sharing import once


def unchanged(originals: Mapping[str, Function], reference: Module, target: Module) -> list[str]:
    """The symbols of the target whose blocks are their original's, and so run as those did.

    `originals` has the reference's function for each symbol. Inlining and cloning move runs between
    functions: `g` has the same blocks after it is inlined into one caller, but fewer calls. So no
    function is listed that was cloned, was inlined anywhere, or has inlined code. Nor is one that
    carries `!prof` weights in the target, since the solver must take those into account.

    If every function that ran has the same blocks and calls as before, nothing has moved.
    """
    same = [name for name, old in originals.items() if _agree(_outline, old, target[name])]
    symbols = Counter(originals.values())
    same = [name for name in same if symbols[originals[name]] == 1 and not target[name].weights]
    same_calls = (_agree(direct_calls, originals[name], target[name]) for name in same)
    if len(same) == len(reference) and all(same_calls):
        return same
    moved = inlined([*reference.values(), *target.values()]) if same else set()
    return [
        name
        for name in same
        if target[name].source.name not in moved and not inlined([target[name], originals[name]])
    ]


def _agree(describe: Callable[[Function], object], old: Function, new: Function) -> bool:
    return once(describe, old) == once(describe, new)


def _outline(function: Function) -> object:
    """What must be equal: the CFG, where each terminator came from, and the calls of clones."""
    ends = (body[-1][1] for body in function.origins)
    terminators = [(end.line, end.column, end.factor) for end in ends]
    clones = [name for body in function.origins for name, _ in body if ".specialized." in name]
    return function.blocks, [*map(set, function.successors)], terminators, clones
