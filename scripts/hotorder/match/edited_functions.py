"""Pairing the functions of two builds of edited sources, and a profile's records with functions.

`refresh` needs the *record* of each old function, which is its entry in the profile, and the
*original* of each new function, which is the old function that it is a version of. Equal names do
not settle either. A static function's name includes the path of its file, which changes with the
folder of the build; several functions may have one name; and an edit may rename a function.

Each search proposes candidate pairs with a rank, and `best_first` picks among them one to one.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from pathlib import PurePath

import numpy as np

from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.symbols import FunctionKey
from hotorder.match.paths import common_suffix
from hotorder.match.similarity import Tokens, vectors

MIN_SIMILARITY = 0.5
"""How similar a new function must be to an old one that is gone, to count as that one renamed."""
SAME_CALLER_BONUS = 0.3
"""Added to that similarity if some caller calls the new function where it called the old one."""
MAX_CANDIDATES = 5
"""How many of the most similar old functions are proposed for each new one."""
BATCH = 256
"""How many new functions are compared with all old ones at once. It bounds the memory."""


def find_records(
    functions: Sequence[Instrumented], keys: Iterable[FunctionKey], any_hash: bool = False
) -> dict[Instrumented, FunctionKey]:
    """The key of each function's record: one with its symbol, its file name and its CFG hash.

    The profile may have been made with the sources in another folder, so the rest of the path only
    ranks the candidates, as when both `lib/util.c` and `app/util.c` have a static `init`. With
    `any_hash`, the record of another version of the function will do.
    """

    def label(key: FunctionKey) -> Hashable:
        return key.symbol, PurePath(key.file).name, any_hash or key.hash

    by_label = grouped(sorted(keys), label)
    return best_first(
        ((key == function.key, common_suffix(key.file, function.key.file)), function, key)
        for function in functions
        for key in by_label[label(function.key)]
    )


def find_vtables(old_names: Iterable[str], new_names: Iterable[str]) -> dict[str, str]:
    """The new name of each old vtable.

    The name changes only for a class in an anonymous namespace, where it includes the file's path.
    """
    by_symbol = grouped((FunctionKey(name, 0) for name in new_names), lambda key: key.symbol)
    return best_first(
        (common_suffix(old.file, new.file), old.name, new.name)
        for old in (FunctionKey(name, 0) for name in old_names)
        for new in by_symbol[old.symbol]
    )


def find_originals(
    old_functions: Sequence[Instrumented], new_functions: Sequence[Instrumented], by_code: bool
) -> dict[Instrumented, Instrumented]:
    """The original of each new function that has one.

    Functions are paired by symbol and file name, those left over by symbol alone (they moved to
    another file), and the rest `by_code` (they were renamed).

    Several may have one symbol: static ones, each program's `main`, and the copies of an inline
    function that differ by what was inlined into them.
    """
    originals: dict[Instrumented, Instrumented] = {}
    searches: list[Callable[..., Iterable[tuple[object, Instrumented, Instrumented]]]] = [
        partial(_by_name, lambda function: (function.key.symbol, function.source.name)),
        partial(_by_name, lambda function: function.key.symbol),
        partial(_by_similarity, originals),
    ]
    for propose in searches if by_code else searches[:-1]:
        taken = set(originals.values())
        old_left = [old for old in old_functions if old not in taken]
        new_left = [new for new in new_functions if new not in originals]
        originals |= best_first(propose(old_left, new_left))
    return originals


def _by_name(
    label: Callable[[Instrumented], Hashable],
    old_functions: Sequence[Instrumented],
    new_functions: Sequence[Instrumented],
) -> Iterator[tuple[object, Instrumented, Instrumented]]:
    """Propose the pairs with equal labels, ranked by equal key, then similar path, then equal hash.

    clang names C++ lambdas `$_0`, `$_1` and so on, so an edit may give one's name to another. A
    name with a lambda in it therefore counts only if the code is the same too:

        + each(m, [](int i) { ... });   // is now $_0
          each(n, [](int i) { ... });   // was $_0
    """
    by_label = grouped(old_functions, label)
    for new in new_functions:
        for old in by_label[label(new)]:
            if "$_" not in new.name or old.listing_fingerprint == new.listing_fingerprint:
                shared_path = common_suffix(old.source, new.source)
                yield (old.key == new.key, shared_path, old.key.hash == new.key.hash), new, old


def _by_similarity(
    originals: Mapping[Instrumented, Instrumented],
    old_functions: Sequence[Instrumented],
    new_functions: Sequence[Instrumented],
) -> Iterator[tuple[float, Instrumented, Instrumented]]:
    """Propose for each new function the old ones with the most similar code and name.

    A small function has few tokens to go by, so the callers that are paired in `originals` help:

        - sink = tree(i);
        + sink = halves(i);   // the same call site, so halves is probably tree
    """

    def tokens(function: Instrumented) -> Iterator[str]:
        yield from (token for block in function.tokens for token in block)
        yield from name_tokens(function.key.symbol)

    numbers = grouped(range(len(old_functions)), lambda number: old_functions[number].key.name)
    replaced = defaultdict(set)  # for each callee, the old functions called from its call sites
    for caller, old_caller in originals.items():
        if len(caller.calls) == len(old_caller.calls):
            for site, old_site in zip(caller.calls, old_caller.calls, strict=True):
                replaced[site.callee].update(numbers[old_site.callee])
    favoured = [replaced[new.key.name] for new in new_functions]
    olds, news = [*map(tokens, old_functions)], [*map(tokens, new_functions)]
    for similarity, i, j in most_similar(olds, news, favoured):
        yield similarity, new_functions[j], old_functions[i]


def name_tokens(symbol: str) -> Iterator[str]:
    """Each run of four characters."""
    return (f"name {symbol[i : i + 4]}" for i in range(len(symbol)))


def most_similar(
    olds: Sequence[Tokens], news: Sequence[Tokens], favoured: Sequence[Iterable[int]] = ()
) -> Iterator[tuple[float, int, int]]:
    """For each new function the few old ones that are most like it: `(similarity, old, new)`.

    `favoured` has for each new function the old ones that get `SAME_CALLER_BONUS`.
    """
    if olds and news:
        old_rows, new_rows = vectors(olds, news)
        for start in range(0, len(news), BATCH):
            similarities = (new_rows[start : start + BATCH] @ old_rows.T).toarray()
            for j, row in enumerate(similarities, start):
                row[list(favoured[j] if favoured else ())] += SAME_CALLER_BONUS
                for i in np.argsort(-row, kind="stable")[:MAX_CANDIDATES]:
                    if row[i] >= MIN_SIMILARITY:
                        yield row[i], int(i), j


def grouped[Item, Label: Hashable](
    items: Iterable[Item], label: Callable[[Item], Label]
) -> dict[Label, list[Item]]:
    """The items with each label, in order. A label that no item has gives an empty list."""
    groups = defaultdict(list)
    for item in items:
        groups[label(item)].append(item)
    return groups


def best_first[A, B](candidates: Iterable[tuple[object, A, B]]) -> dict[A, B]:
    """Take the candidates `(rank, a, b)` by falling rank, skipping any whose a or b is taken."""
    pairs: dict[A, B] = {}
    taken = set()
    for _, a, b in sorted(candidates, key=itemgetter(0), reverse=True):
        if a not in pairs and b not in taken:
            pairs[a] = b
            taken.add(b)
    return pairs
