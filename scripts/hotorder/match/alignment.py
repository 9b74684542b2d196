"""Which block of an edited function is which block of the original.

Blocks are aligned as `diff` aligns lines, since their order follows the source's, but by likeness
and not equality. Each round's matches vouch for their neighbours in the next.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hotorder.llvm.instrumented import Instrumented, line_of
from hotorder.match.similarity import vectors

ROUNDS = 3
NEIGHBOURS = 0.4
"""The share of a likeness that comes from matched neighbours, after the first round."""
IN_ORDER, MOVED = 0.2, 0.45
"""The least likeness of a match that keeps the order of the blocks, and of one that does not."""
OUTDONE = 0.5
"""Two blocks do not match if their likeness is below this share of what each has with another."""
ENCLOSED = 0.5
"""The likeness of blocks that only their place and their operations pair up."""
ANCHOR, MARGIN = 0.75, 0.15
"""The least likeness of an anchor, and its least lead over any other match of its two blocks."""
MOST_MOVES = 8
MOST_CANDIDATES = 3000
"""Longer functions are cut into as many slices on both sides, which keeps the time linear."""
_OPERATION = re.compile(r"@\S+|[a-z]+")
"""The tokens that are an opcode or a callee."""

type Matrix = NDArray[np.float64]
type Alignment = dict[int, tuple[int, float]]
"""For blocks of the new function, the old block and how alike they are, up to 1."""


def align(old: Instrumented, new: Instrumented, *among: Sequence[int]) -> Alignment:
    """Match the blocks that have tokens, one to one. `among` may list those to try on each side."""
    tried = zip((old, new), among or (range(len(old)), range(len(new))), strict=True)
    sides = [[block for block in blocks if function.tokens[block]] for function, blocks in tried]
    slices = -(-max(map(len, sides)) // MOST_CANDIDATES)
    matching: Alignment = {}
    for part in range(slices):
        olds, news = (s[len(s) * part // slices : len(s) * (part + 1) // slices] for s in sides)
        if olds and news:
            matching |= _align_slice(old, olds, new, news)
    if among:  # two different functions have more in common by chance
        matching = {block: pair for block, pair in matching.items() if pair[1] > MOVED}
    return _extended(matching, old, set(sides[0]), new, set(sides[1]))


def _extended(
    matching: Alignment, old: Instrumented, olds: set[int], new: Instrumented, news: set[int]
) -> Alignment:
    """Follow both CFGs from the matches, through blocks whose text changed but not their code."""

    def alike(u: int, v: int) -> bool:
        a, b = (
            set(filter(_OPERATION.fullmatch, tokens)) for tokens in (old.tokens[u], new.tokens[v])
        )
        similar = 2 * len(a & b) >= len(a | b) or line_of(new.decisions[v]) in old.tokens[u]
        return similar and len(old.successors[u]) == len(new.successors[v])

    olds, news = olds - {was for was, _ in matching.values()}, news - matching.keys()
    pending = list(matching)
    while pending:
        block = pending.pop()
        was, now = landings(old)[matching[block][0]], landings(new)[block]
        for u, v in zip(was, now, strict=True) if len(was) == len(now) else ():
            if u in olds and v in news and alike(u, v):
                matching[v] = u, ENCLOSED
                olds.remove(u)
                news.remove(v)
                pending.append(v)
    return matching


@lru_cache(maxsize=4)
def landings(function: Instrumented) -> list[list[int]]:
    """Each block's successors, past blocks that only jump, such as those made for a counter."""

    def landing(block: int) -> int:
        seen = set()
        while not function.tokens[block] and function.successors[block] and block not in seen:
            seen.add(block)
            block = function.successors[block][0]
        return block

    return [[landing(v) for v in targets] for targets in function.successors]


def _align_slice(
    old: Instrumented, olds: list[int], new: Instrumented, news: list[int]
) -> Alignment:
    a, b = vectors([old.tokens[block] for block in olds], [new.tokens[block] for block in news])
    own = (a @ b.T).toarray()
    links = list(zip(_links(old, olds), _links(new, news), strict=True))
    likeness, pairs = own, _pairs(own)
    for _ in range(ROUNDS - 1):
        rows, columns = np.array(pairs, dtype=int).reshape(-1, 2).T
        shared = sum((x[:, rows] @ y[:, columns].T).toarray() for x, y in links)
        sizes = [sum(side.sum(axis=1) for side in sides) for sides in zip(*links, strict=True)]
        most = np.maximum.outer(*sizes)
        agreement = np.divide(shared, most, out=own.copy(), where=most > 0)
        likeness = (1 - NEIGHBOURS) * own + NEIGHBOURS * agreement
        pairs = _pairs(likeness)
    return {news[j]: (olds[i], float(likeness[i, j])) for i, j in pairs}


def _links(function: Instrumented, blocks: Sequence[int]) -> tuple[csr_array, csr_array]:
    """The adjacency matrix of `blocks`, forwards and backwards."""
    index, targets = {block: i for i, block in enumerate(blocks)}, landings(function)
    edges = sorted({(index[u], index[v]) for u in blocks for v in targets[u] if v in index})
    ends = np.array(edges, dtype=int).reshape(-1, 2).T
    forwards = csr_array((np.ones(len(edges)), tuple(ends)), shape=(len(blocks), len(blocks)))
    return forwards, forwards.T.tocsr()


def _pairs(likeness: Matrix) -> list[tuple[int, int]]:
    """Align all blocks, then again and again those left over, which finds code that moved."""
    best = np.minimum.outer(likeness.max(axis=1), likeness.max(axis=0))
    likeness = np.where(likeness < OUTDONE * best, 0, likeness)
    anchors = _anchors(likeness)
    for i, j in anchors:
        likeness[i, :], likeness[:, j], likeness[i, j] = 0, 0, likeness[i, j]
    pairs: list[tuple[int, int]] = []
    rows, columns = (np.arange(size) for size in likeness.shape)
    for least in [IN_ORDER] + [MOVED] * MOST_MOVES:
        found = list(_in_order(likeness[np.ix_(rows, columns)] - least))
        if not found:
            break
        pairs += [(int(rows[i]), int(columns[j])) for i, j in found]
        rows = np.delete(rows, [i for i, _ in found])
        columns = np.delete(columns, [j for _, j in found])
    return sorted({*pairs, *anchors})


def _anchors(likeness: Matrix) -> list[tuple[int, int]]:
    """Nearly equal blocks with no rival. They match in any order, like patience diff's lines."""
    close = likeness >= np.maximum.outer(likeness.max(axis=1), likeness.max(axis=0)) - MARGIN
    rivals = (likeness >= likeness.max(axis=axis, keepdims=True) - MARGIN for axis in (0, 1))
    alone = [each.sum(axis=axis, keepdims=True) == 1 for axis, each in enumerate(rivals)]
    return [
        (int(i), int(j)) for i, j in np.argwhere(close & alone[0] & alone[1] & (likeness >= ANCHOR))
    ]


def _in_order(gain: Matrix) -> Iterator[tuple[int, int]]:
    """The pairs that gain most and do not cross (Needleman and Wunsch, with free gaps).

    >>> sorted(_in_order(np.array([[1.0, -1, -1], [-1, -1, 1], [-1, 0.5, -1]])))
    [(0, 0), (1, 2)]
    """
    i, j = gain.shape
    best = np.zeros((i + 1, j + 1))
    for row in range(i):
        np.maximum.accumulate(
            np.maximum(best[row, 1:], best[row, :-1] + gain[row]), out=best[row + 1, 1:]
        )
    while i and j:
        if best[i, j] == best[i - 1, j]:
            i -= 1
        elif best[i, j] == best[i, j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            yield i, j
