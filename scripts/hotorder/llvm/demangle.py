"""The names of C++ functions as their source spells them."""

from collections.abc import Iterable
from itertools import batched

from hotorder.llvm import tools

_IN_ONE_COMMAND = 200


def demangled(symbols: Iterable[str]) -> dict[str, str]:
    """For each symbol its name, which for a C function is the symbol itself."""
    names = {symbol: symbol for symbol in symbols}
    mangled = [symbol for symbol in names if symbol.startswith("_Z")]
    for some in batched(mangled, _IN_ONE_COMMAND):
        names |= zip(some, tools.run("llvm-cxxfilt", *some).stdout.splitlines(), strict=True)
    return names
