"""Recognizing a source file in a build that was made in another folder."""

from functools import cache
from itertools import takewhile
from pathlib import PurePath

CXX_LIBRARY = "/include/c++/"
"""In the path of each of its headers."""


@cache
def common_suffix(one: str | PurePath, other: str | PurePath) -> int:
    """How many components two paths share, counting from the file's name upwards.

    >>> common_suffix("/home/a/src/util.c", "build/src/util.c"), common_suffix("a.c", "b.c")
    (2, 0)
    """
    backwards = (reversed(PurePath(path).parts) for path in (one, other))
    return sum(takewhile(bool, map(str.__eq__, *backwards, strict=False)))
