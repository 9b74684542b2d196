"""Functions that the optimizer left alone. Across one pass, those are most."""

from collections import Counter
from collections.abc import Mapping

from hotorder.core.calls import inlined
from hotorder.core.cfg import Function, Module


def unchanged(originals: Mapping[str, Function], reference: Module, target: Module) -> list[str]:
    """The symbols of the target whose blocks are their original's, and so run as those did.

    Inlining and cloning move runs between functions, so none is listed that had a part in those.
    """
    same = [name for name, old in originals.items() if _outline(old) == _outline(target[name])]
    clones = Counter(originals.values())
    same = [name for name in same if clones[originals[name]] == 1 and not target[name].weights]
    moved = inlined([*reference.values(), *target.values()]) if same else set()
    return [
        name
        for name in same
        if target[name].source.name not in moved and not inlined([target[name], originals[name]])
    ]


def _outline(function: Function) -> object:
    ends = (body[-1][1] for body in function.origins)
    places = [(end.line, end.column, end.factor) for end in ends]
    clones = [name for body in function.origins for name, _ in body if ".specialized." in name]
    return function.blocks, [*map(set, function.successors)], places, clones
