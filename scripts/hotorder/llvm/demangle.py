"""The names of C++ functions as their source spells them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import batched

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools

_IN_ONE_COMMAND = 200


def demangled(symbols: Iterable[str]) -> dict[str, str]:
    """For each symbol its name, which for a C function is the symbol itself."""
    names = {symbol: symbol for symbol in symbols}
    mangled = [symbol for symbol in names if symbol.startswith("_Z")]
    for some in batched(mangled, _IN_ONE_COMMAND, strict=False):
        names |= zip(some, tools.run("llvm-cxxfilt", *some).stdout.splitlines(), strict=True)
    return names


def readable_names(names: Iterable[str]) -> list[str]:
    """For a message. A function's name in a profile may begin with its file."""
    parts = [name.rpartition(";") for name in names]
    spelt = {}
    with suppress(HotorderError):  # `show` works without an LLVM
        spelt = demangled(symbol for _, _, symbol in parts)
    return [file + separator + spelt.get(symbol, symbol) for file, separator, symbol in parts]


def readable(name: str) -> str:
    return readable_names([name])[0]


def without_template_arguments(name: str) -> str:
    """These make up most of a name from the standard library.

    >>> without_template_arguments("std::set<std::pair<A, B>>::operator<<(std::vector<int>&)")
    'std::set<…>::operator<<(std::vector<…>&)'
    """
    kept, depth = [], 0
    for token in re.findall(r"operator(?:<=>|<<|>>|->|[<>])|.", name):
        depth -= token == ">" and depth > 0
        if not depth:
            kept.append("<…" if token == "<" else token)
        depth += token == "<"
    return "".join(kept)
