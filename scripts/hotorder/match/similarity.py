"""How alike two pieces of code are, by the tokens that they share."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

type Tokens = Iterable[str]


def vectors(*groups: Sequence[Tokens]) -> list[csr_array]:
    """For each group, one row of length 1 an item. The rarer a token, the more it weighs."""
    numbers: dict[str, int] = {}
    rows = [
        [numbers.setdefault(token, len(numbers)) for token in dict.fromkeys(tokens)]
        for group in groups
        for tokens in group
    ]
    columns = np.array([number for row in rows for number in row], dtype=int)
    weights = np.log1p(len(rows) / np.bincount(columns))[columns]
    starts = np.cumsum([0, *map(len, rows)])
    matrix = normalized(csr_array((weights, columns, starts), shape=(len(rows), len(numbers))))
    ends = np.cumsum([len(group) for group in groups])
    return [matrix[end - len(group) : end] for group, end in zip(groups, ends, strict=True)]


def normalized(matrix: csr_array) -> csr_array:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix
