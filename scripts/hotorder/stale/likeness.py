"""How alike two pieces of code are, by the marks that they share."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

type Marks = Iterable[str]


def vectors(*groups: Sequence[Marks]) -> list[csr_array]:
    """For each group, one row of length 1 an item. The rarer a mark, the more it weighs."""
    numbers: dict[str, int] = {}
    rows = [
        [numbers.setdefault(mark, len(numbers)) for mark in dict.fromkeys(marks)]
        for group in groups
        for marks in group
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
