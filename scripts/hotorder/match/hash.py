"""Hash-based matching: the thesis's Algorithm 4.

After Ayupov, Panchenko and Pupyrev, "Stale Profile Matching". Blocks are compared by the very
values that would be hashed, so there are no collisions.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable

from hotorder.core.cfg import Function
from hotorder.core.sharing import once
from hotorder.match import Matching


def match(reference: Function, target: Function, *, one_to_one: bool = True) -> Matching:
    """Give each block in turn the closest free block that has the same set of opcodes.

    If there is none, the entry lands on the target's entry. Without `one_to_one` it is as in the
    authors' artifact: a block stays free when it is taken, and any block but the entry lands there.
    """
    candidates: dict[Hashable, list[int]] = defaultdict(list)
    target_keys = once(_keys, target)
    for block, keys in enumerate(target_keys):
        for key in keys:
            candidates[key].append(block)

    matching: Matching = {}
    for block, keys in enumerate(once(_keys, reference)):
        if best := next(filter(None, map(candidates.get, keys)), None):
            after = bisect_left(best, block)
            matching[block] = min(best[max(after - 1, 0) : after + 1], key=lambda b: abs(b - block))
        elif (block == 0) == one_to_one:
            matching[block] = 0
        else:
            continue
        for key in target_keys[matching[block]] if one_to_one else ():
            del candidates[key][bisect_left(candidates[key], matching[block])]
    return matching


def opcode_sets(function: Function) -> list[str]:
    """For each block, the text of which the thesis takes its loose hash."""
    return ["".join(sorted({i.opcode for i in block})) for block in function.instructions]


def _keys(function: Function) -> list[list[Hashable]]:
    """For each block, four descriptions from the most exact to the loosest.

    A candidate that shares an earlier one is closer by the thesis's distance. Its loose hash is of
    a block's set of opcodes, and its strict hash is of the instructions with their operands.
    """
    loose = opcode_sets(function)
    keys: list[list[Hashable]] = []
    for block, instructions in enumerate(function.instructions):
        strict = "\n".join(" ".join((i.opcode, *i.operands)) for i in instructions)
        before = tuple(sorted(loose[u] for u in function.predecessors[block]))
        after = tuple(sorted(loose[v] for v in function.successors[block]))
        own = loose[block]
        keys.append([(own, before, after, strict), (own, before, after), (own, strict), own])
    return keys
