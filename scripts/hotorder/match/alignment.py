"""Which block of an edited function is which block of its old version.

`refresh` carries counts from old blocks to the new blocks that match them. Before most optimization
the order of blocks follows the source's, so they are aligned as `diff` aligns lines, but by
similarity and not by equality. The *similarity* of two blocks, from 0 to 1, comes from the *tokens*
that they share: operations, constants and source text (see `similarity` and `llvm.listing`). A
block that only jumps has no tokens and is never matched.

1. Nearly equal blocks that resemble no other are *anchors*, and match wherever they are.
2. The rest are aligned in order. Then so are those left over, which finds code that moved.
3. Both steps are repeated, with more similarity for blocks whose CFG neighbours were matched.
4. Last, matches are extended along CFG edges to blocks whose source text changed.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hotorder.llvm.instrumented import Instrumented, line_of
from hotorder.match.similarity import Tokens, vectors

ROUNDS = 3
"""How often the blocks are aligned. Each round after the first uses the matches of the last."""
NEIGHBOUR_WEIGHT = 0.4
"""The fraction of a similarity that comes from matched neighbours, after the first round."""
MIN_IN_ORDER, MIN_MOVED = 0.2, 0.45
"""The similarity that a match must exceed if it keeps the order of the blocks, and if it does not.
The order is itself a sign that a match is right, so the first is lower."""
MIN_OF_BEST = 0.5
"""Two blocks do not match if their similarity is below this fraction of each one's best."""
EXTENDED_SIMILARITY = 0.5
"""The similarity that is recorded for a match of step 4, which has no computed one."""
MIN_ANCHOR, ANCHOR_LEAD = 0.75, 0.15
"""The least similarity of an anchor, and its least lead over any other match of its two blocks."""
MAX_MOVES = 8
"""How often the blocks left over are aligned again. Each pass finds moved code that is in order."""
MAX_SLICE = 3000
"""The most blocks a side that are compared all with all. Longer functions are cut into equally many
slices on both sides, which keeps the time linear."""
_OPERATION = re.compile(r"@\S+|[a-z]+")
"""The tokens that are an opcode or a callee."""

type Matrix = NDArray[np.float64]
"""A row for each old block, and a column for each new one."""


class BlockMatch(NamedTuple):
    old_block: int
    similarity: float


type Alignment = dict[int, BlockMatch]
"""The match of each block of the new function that has one."""


def align(old: Instrumented, new: Instrumented, among: Sequence[Sequence[int]] = ()) -> Alignment:
    """Match the blocks of two versions of a function, one to one.

    To look for code that moved between two different functions, give as `among` the old blocks and
    the new blocks to try. Their order then says little, so each match must exceed `MIN_MOVED`.
    """
    tried = zip((old, new), among or (range(len(old)), range(len(new))), strict=True)
    sides = [[block for block in blocks if function.tokens[block]] for function, blocks in tried]
    alignment: Alignment = {}
    for old_part, new_part in _slices(*sides):
        alignment |= _align_slice(old, old_part, new, new_part)
    if among:
        alignment = {b: match for b, match in alignment.items() if match.similarity > MIN_MOVED}
    return _extended(alignment, old, new, sides)


def align_in_order(old: Sequence[Tokens], new: Sequence[Tokens]) -> Iterator[tuple[int, int]]:
    """Steps 1 and 2 alone, for pieces that have no edges, such as source lines."""
    for rows, columns in _slices([*range(len(old))], [*range(len(new))]):
        a, b = vectors([old[i] for i in rows], [new[j] for j in columns])
        yield from ((rows[i], columns[j]) for i, j in _pairs((a @ b.T).toarray()))


def _slices(*sides: list[int]) -> Iterator[tuple[list[int], list[int]]]:
    slices = -(-max(map(len, sides)) // MAX_SLICE)
    for i in range(slices):
        old_part, new_part = (s[len(s) * i // slices : len(s) * (i + 1) // slices] for s in sides)
        if old_part and new_part:
            yield old_part, new_part


@lru_cache(maxsize=4)
def destinations(function: Instrumented) -> list[list[int]]:
    """For each block, the first block with code that each of its edges leads to.

    LLVM splits a critical edge to put a counter on it, and an edit changes which edges have
    counters. Skipping the blocks that only jump makes the two CFGs comparable.
    """

    def destination(block: int) -> int:
        seen = set()
        while not function.tokens[block] and function.successors[block] and block not in seen:
            seen.add(block)
            block = function.successors[block][0]
        return block

    return [[destination(v) for v in targets] for targets in function.successors]


def _extended(
    alignment: Alignment, old: Instrumented, new: Instrumented, tried: Sequence[list[int]]
) -> Alignment:
    """Step 4: follow the edges of matched blocks in both CFGs, and match the blocks they lead to.

    This finds blocks that share few tokens because their text changed, though their code did not:

          if (k % 7 == 1)
        -   total += weight[k];
        +   sum += w[k];

    Two such blocks match if they have equally many successors, and either half their operations
    are the same or the source line of the new block's branch is in the old block. `tried` has
    the old blocks and the new blocks that may be matched at all.
    """

    def are_alike(u: int, v: int) -> bool:
        a, b = (set(filter(_OPERATION.fullmatch, each)) for each in (old.tokens[u], new.tokens[v]))
        similar = 2 * len(a & b) >= len(a | b) or line_of(new.decisions[v]) in old.tokens[u]
        return similar and len(old.successors[u]) == len(new.successors[v])

    old_left = set(tried[0]) - {match.old_block for match in alignment.values()}
    new_left = set(tried[1]) - alignment.keys()
    pending = list(alignment)
    while pending:
        block = pending.pop()
        before, after = destinations(old)[alignment[block].old_block], destinations(new)[block]
        for u, v in zip(before, after, strict=True) if len(before) == len(after) else ():
            if u in old_left and v in new_left and are_alike(u, v):
                alignment[v] = BlockMatch(u, EXTENDED_SIMILARITY)
                old_left.remove(u)
                new_left.remove(v)
                pending.append(v)
    return alignment


def _align_slice(
    old: Instrumented, old_blocks: list[int], new: Instrumented, new_blocks: list[int]
) -> Alignment:
    """Steps 1 to 3. Neighbours tell apart blocks with equal tokens, such as two `return -1;`."""
    a, b = vectors([old.tokens[u] for u in old_blocks], [new.tokens[v] for v in new_blocks])
    by_tokens = (a @ b.T).toarray()
    graphs = _adjacency(old, old_blocks), _adjacency(new, new_blocks)
    degrees = [sum(matrix.sum(axis=1) for matrix in side) for side in graphs]
    similarity, pairs = by_tokens, _pairs(by_tokens)
    for _ in range(ROUNDS - 1):
        rows, columns = np.array(pairs, dtype=int).reshape(-1, 2).T
        # For each old and new block, how many of their successors and predecessors match each
        # other, as a fraction of the neighbours of the one that has more.
        shared = sum((x[:, rows] @ y[:, columns].T).toarray() for x, y in zip(*graphs, strict=True))
        most = np.maximum.outer(*degrees)
        by_neighbours = np.divide(shared, most, out=by_tokens.copy(), where=most > 0)
        similarity = (1 - NEIGHBOUR_WEIGHT) * by_tokens + NEIGHBOUR_WEIGHT * by_neighbours
        pairs = _pairs(similarity)
    return {new_blocks[j]: BlockMatch(old_blocks[i], float(similarity[i, j])) for i, j in pairs}


def _adjacency(function: Instrumented, blocks: Sequence[int]) -> tuple[csr_array, csr_array]:
    """The adjacency matrices of `blocks`: that of successors, and that of predecessors."""
    index, targets = {block: i for i, block in enumerate(blocks)}, destinations(function)
    edges = sorted({(index[u], index[v]) for u in blocks for v in targets[u] if v in index})
    ends = np.array(edges, dtype=int).reshape(-1, 2).T
    forwards = csr_array((np.ones(len(edges)), tuple(ends)), shape=(len(blocks), len(blocks)))
    return forwards, forwards.T.tocsr()


def _pairs(similarity: Matrix) -> list[tuple[int, int]]:
    """Steps 1 and 2: the row and the column of each match."""
    best = np.minimum.outer(similarity.max(axis=1), similarity.max(axis=0))
    similarity = np.where(similarity < MIN_OF_BEST * best, 0, similarity)
    anchors = _anchors(similarity)
    for i, j in anchors:  # the blocks of an anchor can match nothing else
        similarity[i, :], similarity[:, j], similarity[i, j] = 0, 0, similarity[i, j]
    pairs: list[tuple[int, int]] = []
    rows, columns = (np.arange(size) for size in similarity.shape)
    for least in [MIN_IN_ORDER] + [MIN_MOVED] * MAX_MOVES:
        found = list(_in_order(similarity[np.ix_(rows, columns)] - least))
        if not found:
            break
        pairs += [(int(rows[i]), int(columns[j])) for i, j in found]
        rows = np.delete(rows, [i for i, _ in found])
        columns = np.delete(columns, [j for _, j in found])
    return sorted({*pairs, *anchors})


def _anchors(similarity: Matrix) -> list[tuple[int, int]]:
    """The pairs of nearly equal blocks with no close rival, like patience diff's unique lines.

    Without them, similar blocks that changed places would be matched in order, and so wrongly:

        - case 1: log(1); break;  case 2: log(2); break;
        + case 2: log(2); break;  case 1: log(1); break;
    """
    is_anchor = similarity >= MIN_ANCHOR
    for axis in (0, 1):  # it is the only one near the best of its column, and of its row
        near_best = similarity >= similarity.max(axis=axis, keepdims=True) - ANCHOR_LEAD
        is_anchor &= near_best & (near_best.sum(axis=axis, keepdims=True) == 1)
    return [(int(i), int(j)) for i, j in np.argwhere(is_anchor)]


def _in_order(gain: Matrix) -> Iterator[tuple[int, int]]:
    """The pairs with the highest total gain that keep both orders (Needleman-Wunsch, free gaps).

    >>> sorted(_in_order(np.array([[1.0, -1, -1], [-1, -1, 1], [-1, 0.5, -1]])))
    [(0, 0), (1, 2)]
    """
    i, j = gain.shape
    best = np.zeros((i + 1, j + 1))
    for row in range(i):
        skipped, paired = best[row, 1:], best[row, :-1] + gain[row]
        better = np.maximum(skipped, paired)
        best[row + 1, 1:] = np.maximum.accumulate(better)
    while i and j:
        if best[i, j] == best[i - 1, j]:
            i -= 1
        elif best[i, j] == best[i, j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            yield i, j
