"""How similar two pieces of code are, by the tokens that they share.

A piece is a block (for `alignment`) or a whole function (for `edited_functions`). Its *tokens* are
strings such as its opcodes, its callees and the text of its source lines. Each piece becomes a
vector with one coordinate a token, and the *similarity* of two pieces is the dot product of their
vectors: 0 if they share no token, and 1 if they have the same ones.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

type Tokens = Iterable[str]


def vectors(*groups: Sequence[Tokens]) -> list[csr_array]:
    """A matrix for each group of pieces, with a unit vector for each piece as its rows.

    A token weighs more the fewer pieces have it (inverse document frequency), since a rare callee
    says more than a `load`. How often it occurs within a piece does not matter.

    >>> old, new = vectors([["load", "@puts"], ["load", "add"]], [["load", "@puts"]])
    >>> (old @ new.T).toarray().round(1).tolist()
    [[1.0], [0.3]]
    """
    numbers: dict[str, int] = {}
    rows = [
        [numbers.setdefault(token, len(numbers)) for token in dict.fromkeys(tokens)]
        for group in groups
        for tokens in group
    ]
    columns = np.array([number for row in rows for number in row], dtype=int)
    weights = np.log1p(len(rows) / np.bincount(columns))[columns]
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((weights, columns, starts), shape=(len(rows), len(numbers)))
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    matrix = diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix
    ends = np.cumsum([len(group) for group in groups])
    return [matrix[end - len(group) : end] for group, end in zip(groups, ends, strict=True)]
