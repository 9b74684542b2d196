"""Which function of the new build, and which record of the profile, is which old function."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import itemgetter
from pathlib import PurePath

import numpy as np

from hotorder.llvm.counters import Counted
from hotorder.llvm.profdata import Key
from hotorder.stale.likeness import vectors

RENAMED = 0.5
"""The least likeness of a function that appeared to one that disappeared."""
CANDIDATES = 5
BATCH = 256


def find_records(
    functions: Sequence[Counted], keys: Iterable[Key], any_hash: bool = False
) -> dict[Counted, Key]:
    """Each function's record. The profile may have been made with the sources in another folder."""
    namesakes = defaultdict(list)
    for key in sorted(keys):
        namesakes[_split(key)[1]].append(key)
    candidates = []
    for function in functions:
        file, symbol = _split(function.key)
        for key in namesakes[symbol]:
            likeness = path_likeness(_split(key)[0], file) or key.name == function.key.name
            if likeness and (any_hash or key.hash == function.key.hash):
                candidates.append((likeness, function, key))
    return _best_first(candidates)


def _split(key: Key) -> tuple[str, str]:
    """The file, if the function is static, and the symbol. Before LLVM 18 a colon parted them."""
    match = re.fullmatch(r"(.*\.[\w+]+)[;:](.*)", key.name, re.DOTALL)
    return (match[1], match[2]) if match else ("", key.name)


def path_likeness(a: str | PurePath, b: str | PurePath) -> int:
    """How many parts two paths end with alike."""
    parts = [PurePath(path).parts[::-1] for path in (a, b)]
    return sum(takewhile(bool, map(str.__eq__, *parts)))


def find_originals(olds: Sequence[Counted], news: Sequence[Counted]) -> dict[Counted, Counted]:
    """Pair functions by name, and those left over by their code.

    Several may have one name: static ones, each program's `main`, and the copies of an inline
    function that differ by what was inlined into them.
    """
    namesakes = defaultdict(list)
    for old in olds:
        namesakes[old.name].append(old)
    candidates = [
        ((old.key == new.key, likeness, old.key.hash == new.key.hash), new, old)
        for new in news
        for old in namesakes[new.name]
        if (likeness := path_likeness(old.source, new.source)) or not (old.static and new.static)
    ]
    originals = _best_first(candidates)
    taken = set(originals.values())
    appeared = [new for new in news if new not in originals]
    vanished = [old for old in olds if old not in taken]
    return originals | _best_first(_lookalikes(vanished, appeared))


def _lookalikes(
    olds: Sequence[Counted], news: Sequence[Counted]
) -> Iterator[tuple[float, Counted, Counted]]:
    def marks(function: Counted) -> Iterator[str]:
        yield from (mark for block in function.marks for mark in block)
        yield from (f"name {function.name[i : i + 4]}" for i in range(len(function.name)))

    if olds and news:
        a, b = vectors([marks(old) for old in olds], [marks(new) for new in news])
        for start in range(0, len(news), BATCH):
            for new, row in zip(
                news[start:], (b[start : start + BATCH] @ a.T).toarray(), strict=False
            ):
                closest = np.argsort(-row, kind="stable")[:CANDIDATES]
                yield from ((row[i], new, olds[i]) for i in closest if row[i] >= RENAMED)


def _best_first[A, B](candidates: Iterable[tuple[object, A, B]]) -> dict[A, B]:
    """One to one, by falling rank."""
    pairs: dict[A, B] = {}
    taken = set()
    for _, a, b in sorted(candidates, key=itemgetter(0), reverse=True):
        if a not in pairs and b not in taken:
            pairs[a] = b
            taken.add(b)
    return pairs
