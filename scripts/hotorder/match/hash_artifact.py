"""Hash-based matching as the authors' artifact does it. docs/protocol.md describes that."""

from collections.abc import Hashable

from hotorder.core.cfg import Function
from hotorder.core.sharing import once
from hotorder.match import Matching
from hotorder.match.hash import opcode_sets


def match(reference: Function, target: Function) -> Matching:
    """Give each block the first of the closest blocks with its set of opcodes, taken or not.

    A block for which there is none lands on the target's entry, unless it is the entry itself.
    """
    first: dict[Hashable, int] = {}
    for block, ranks in enumerate(once(_keys, target)):
        for keys in ranks:
            for key in keys:
                first.setdefault(key, block)

    matching: Matching = {}
    for block, ranks in enumerate(once(_keys, reference)):
        candidates = ([first[key] for key in keys if key in first] for keys in ranks)
        if best := next(filter(None, candidates), None):
            matching[block] = min(best)
        elif block:
            matching[block] = 0
    return matching


def _keys(function: Function) -> list[list[list[Hashable]]]:
    """For each block, six ranks of descriptions from the most exact to the loosest.

    Agreeing on both lists of neighbours ranks above agreeing on either, and that above neither.
    Within each, equal instructions come first. Those are compared by their opcodes and the names
    of their operands. A literal has no name, and a block that is branched to has one.
    """
    loose = opcode_sets(function)
    keys: list[list[list[Hashable]]] = []
    for block, instructions in enumerate(function.instructions):
        words = [
            w for i in instructions for w in (i.opcode, *(o for o in i.operands if o[0] in "%@"))
        ]
        strict = " ".join([*words, *(function.blocks[v] for v in function.successors[block])])
        before = tuple(loose[u] for u in function.predecessors[block])
        after = tuple(loose[v] for v in function.successors[block])
        neighbours = [(before, after)], [(before, None), (None, after)], [(None, None)]
        keys.append(
            [
                [(loose[block], sides, code) for sides in rank]
                for rank in neighbours
                for code in (strict, None)
            ]
        )
    return keys
