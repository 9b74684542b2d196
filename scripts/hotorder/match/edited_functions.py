"""Which function of the new build, and which record of the profile, is which old function."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from pathlib import PurePath

import numpy as np

from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.symbols import FunctionKey
from hotorder.match.paths import common_suffix
from hotorder.match.similarity import vectors

RENAMED = 0.5
"""The least likeness of a function that appeared to one that disappeared."""
SAME_CALL = 0.3
"""What it gains if a caller calls the one where it called the other."""
CANDIDATES = 5
BATCH = 256


def find_records(
    functions: Sequence[Instrumented], keys: Iterable[FunctionKey], any_hash: bool = False
) -> dict[Instrumented, FunctionKey]:
    """Each function's record. The profile may have been made with the sources in another folder."""

    def label(key: FunctionKey) -> Hashable:
        return key.symbol, PurePath(key.file).name, any_hash or key.hash

    namesakes = grouped(sorted(keys), label)
    return _best_first(
        ((key == function.key, common_suffix(key.file, function.key.file)), function, key)
        for function in functions
        for key in namesakes[label(function.key)]
    )


def find_vtables(olds: Iterable[str], news: Iterable[str]) -> dict[str, str]:
    """The new name of each vtable. That of a class in an anonymous namespace has its file."""
    namesakes = grouped((FunctionKey(name, 0) for name in news), lambda key: key.symbol)
    return _best_first(
        (common_suffix(old.file, new.file), old.name, new.name)
        for old in (FunctionKey(name, 0) for name in olds)
        for new in namesakes[old.symbol]
    )


def find_originals(
    olds: Sequence[Instrumented], news: Sequence[Instrumented]
) -> dict[Instrumented, Instrumented]:
    """Pair functions by name and file, those left over by name, and the rest by their code.

    Several may have one name: static ones, each program's `main`, and the copies of an inline
    function that differ by what was inlined into them.
    """
    originals: dict[Instrumented, Instrumented] = {}
    for propose in (
        partial(_namesakes, lambda function: (function.key.symbol, function.source.name)),
        partial(_namesakes, lambda function: function.key.symbol),
        partial(_lookalikes, originals),
    ):
        taken = set(originals.values())
        left = [old for old in olds if old not in taken], [f for f in news if f not in originals]
        originals |= _best_first(propose(*left))
    return originals


def _namesakes(
    label: Callable[[Instrumented], Hashable],
    olds: Sequence[Instrumented],
    news: Sequence[Instrumented],
) -> Iterator[tuple[object, Instrumented, Instrumented]]:
    """A C++ lambda has only a number for a name, which the next edit may give to another."""
    namesakes = grouped(olds, label)
    for new in news:
        for old in namesakes[label(new)]:
            if "$_" not in new.name or old.tokens == new.tokens:
                likeness = common_suffix(old.source, new.source)
                yield (old.key == new.key, likeness, old.key.hash == new.key.hash), new, old


def _lookalikes(
    originals: Mapping[Instrumented, Instrumented],
    olds: Sequence[Instrumented],
    news: Sequence[Instrumented],
) -> Iterator[tuple[float, Instrumented, Instrumented]]:
    def tokens(function: Instrumented) -> Iterator[str]:
        yield from (token for block in function.tokens for token in block)
        symbol = function.key.symbol
        yield from (f"name {symbol[i : i + 4]}" for i in range(len(symbol)))

    numbers = grouped(range(len(olds)), lambda number: olds[number].key.name)
    replaced = defaultdict(set)
    for caller, was in originals.items():
        if len(caller.calls) == len(was.calls):
            for (*_, callee), (*_, old_callee) in zip(caller.calls, was.calls, strict=True):
                replaced[callee].update(numbers[old_callee])
    if olds and news:
        a, b = vectors([tokens(old) for old in olds], [tokens(new) for new in news])
        for start in range(0, len(news), BATCH):
            for new, row in zip(
                news[start:], (b[start : start + BATCH] @ a.T).toarray(), strict=False
            ):
                row[list(replaced[new.key.name])] += SAME_CALL
                closest = np.argsort(-row, kind="stable")[:CANDIDATES]
                yield from ((row[i], new, olds[i]) for i in closest if row[i] >= RENAMED)


def grouped[Item, Label: Hashable](
    items: Iterable[Item], label: Callable[[Item], Label]
) -> dict[Label, list[Item]]:
    """A label that no item has gives an empty list."""
    groups = defaultdict(list)
    for item in items:
        groups[label(item)].append(item)
    return groups


def _best_first[A, B](candidates: Iterable[tuple[object, A, B]]) -> dict[A, B]:
    """One to one, by falling rank."""
    pairs: dict[A, B] = {}
    taken = set()
    for _, a, b in sorted(candidates, key=itemgetter(0), reverse=True):
        if a not in pairs and b not in taken:
            pairs[a] = b
            taken.add(b)
    return pairs
