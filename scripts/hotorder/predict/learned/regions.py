"""Features of what lies beyond an edge: the blocks that it dominates, and the paths to the exit."""

import numpy as np
from numpy.typing import NDArray

from hotorder.predict.analysis.code import Code, integer
from hotorder.predict.learned.effects import COLUMN, EFFECTS

FIRST = "instructions branches loads stores calls global_arguments releases dead_ends".split()
AHEAD = "instructions stores calls loops releases alarms dead_ends returns".split()
NAMES = [
    *(f"region_{effect}" for effect in EFFECTS),
    *(f"first_{effect}" for effect in FIRST),
    *(f"ahead_{effect}" for effect in (*AHEAD, "failures", "longest", "shortest")),
]


def features(
    code: Code, effects: NDArray[np.float64], edges: list[tuple[int, int, int]]
) -> NDArray[np.float64]:
    """A row for each edge, given as its source, its target and where it lands."""
    tree, order = code.dominators, code.forest.order
    running = np.zeros((len(order) + 1, len(EFFECTS)))
    running[[tree.position[block] + 1 for block in order]] = effects[order]
    running = running.cumsum(axis=0)
    starts = np.array([tree.position[v] for _, v, _ in edges])
    sizes = np.array([tree.size[v] if owns(code, u, v) else 0 for u, v, _ in edges])
    first = effects[[landing for *_, landing in edges]][:, [COLUMN[name] for name in FIRST]]
    ahead = _Ahead(code, effects)
    beyond = [ahead.of(u, v) for u, v, _ in edges]
    dominated = running[starts + sizes] - running[starts]
    return np.asarray(np.log1p(np.hstack([dominated, first, beyond])))


def owns(code: Code, source: int, target: int) -> bool:
    """Whether the edge is the only one into its target, back edges aside."""
    sources = code.function.predecessors[target]
    return code.dominators.parent[target] == source and (
        len(sources) == 1 or (len(sources) == 2 and code.is_header(target))
    )


def returned(code: Code, source: int, target: int) -> str | None:
    """The operand that is returned straight after an edge; '' for nothing."""
    *_, (block, known) = code.path(source, target)
    last = code.function.instructions[block][-1]
    if last.opcode != "ret":
        return None
    return known.get(last.operands[0], last.operands[0]) if last.operands else ""


def is_failure(operand: str | None) -> bool:
    """Whether a result is a constant such as C returns for an error."""
    return bool(operand) and (operand == "null" or integer(operand or "") not in (None, 0, 1))


class _Ahead:
    """What is expected until the function returns or a loop repeats, if every branch is even."""

    def __init__(self, code: Code, effects: NDArray[np.float64]) -> None:
        self._code, self._rest = code, dict[int, list[float]]()
        own = effects[:, [COLUMN[name] for name in AHEAD]].tolist()
        for block in reversed(code.forest.order):
            targets = code.function.successors[block]
            if not targets or effects[block, COLUMN["dead_ends"]]:
                rest = self._nothing()
            elif len(targets) == 1:
                rest = self.of(block, targets[0])
            else:
                *sums, longest, shortest = zip(*(self.of(block, v) for v in targets), strict=True)
                rest = [*(sum(each) / len(targets) for each in sums), max(longest), min(shortest)]
            size = own[block][0]
            here = (*own[block], 0, size, size)
            self._rest[block] = [a + b for a, b in zip(here, rest, strict=True)]

    def of(self, source: int, target: int) -> list[float]:
        """The effects in `AHEAD`, the chance of a failure, and the longest and shortest path."""
        rest = self._rest.get(target) or self._nothing()
        if self._code.passed(source, target) and is_failure(returned(self._code, source, target)):
            return [*rest[:-3], 1, *rest[-2:]]
        return rest

    @staticmethod
    def _nothing() -> list[float]:
        return [0.0] * (len(AHEAD) + 3)
