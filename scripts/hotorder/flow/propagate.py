"""From branch probabilities to frequencies: the thesis's Algorithms 1 and 2.

After Wu and Larus, "Static Branch Frequency and Program Profile Analysis".
"""

from collections.abc import Sequence

from hotorder.core.cfg import Graph
from hotorder.core.loops import Forest, find_loops
from hotorder.core.profile import Profile

EPSILON = 0.03

type Probabilities = Sequence[Sequence[float]]


def propagate(graph: Graph, probabilities: Probabilities, epsilon: float = EPSILON) -> Profile:
    """The frequencies of one call. A loop is left with a probability of at least `epsilon`.

    >>> loop = Graph("f", ("entry", "header", "body", "exit"), ((1,), (2, 3), (1,), ()))
    >>> propagate(loop, [[1], [31 / 32, 1 / 32], [1], []]).blocks
    [1.0, 32.0, 31.0, 1.0]
    """
    forest = find_loops(graph)
    targets = [[_entrance(forest, u, v) for v in graph.successors[u]] for u in range(len(graph))]
    trips: dict[int, float] = {}

    def sweep(blocks: list[int]) -> tuple[dict[int, float], float]:
        """Send one unit through `blocks`. Returns their frequencies, and how much came back."""
        inflow, frequency = {blocks[0]: 1.0}, {}
        for block in blocks:
            frequency[block] = count = inflow.pop(block, 0.0) * trips.get(block, 1.0)
            for target, probability in zip(targets[block], probabilities[block], strict=True):
                inflow[target] = inflow.get(target, 0.0) + count * probability
        return frequency, inflow.get(blocks[0], 0.0)

    for loop in forest.loops:
        trips[loop.header] = 1 / max(1 - sweep(loop.blocks)[1], epsilon)
    frequency = sweep(forest.order)[0]
    blocks = [min(frequency.get(block, 0.0), 1e300) for block in range(len(graph))]
    shares = (share for block in probabilities for share in block)
    return Profile(graph, blocks, {(u, v): blocks[u] * next(shares) for u, v in graph.edges})


def _entrance(forest: Forest, source: int, target: int) -> int:
    """Where an edge's flow goes: one that jumps into an irreducible loop feeds its header."""
    for loop in forest.around(target):
        if forest.holds(loop, source):
            break
        target = loop.header
    return target
