"""Functions and variables as the linker sees them, and their names in clang's profiles."""

import re
from pathlib import Path
from typing import NamedTuple

from hotorder.llvm import capi
from hotorder.llvm.capi import Handle


class FunctionKey(NamedTuple):
    """What clang looks a function's record up by: its name in profiles and the hash of its CFG.

    The name of a static function is its file, a `;` and its symbol.
    """

    name: str
    hash: int

    @property
    def file(self) -> str:
        return self.name.rpartition(";")[0]

    @property
    def symbol(self) -> str:
        return without_suffixes(self.name.rpartition(";")[2])


def without_suffixes(symbol: str) -> str:
    """Less the hashes of a path and of a CFG, which change while the function stays the same.

    `-funique-internal-linkage-names` appends the first, and `-do-comdat-renaming` the second.

    >>> without_suffixes("_ZL1fv.__uniq.2208541634"), without_suffixes("_Z1gv.742261418966")
    ('_ZL1fv', '_Z1gv')
    """
    return re.sub(r"(\.__uniq)?\.\d{7,}", "", symbol)


def is_static(value: Handle) -> bool:
    c = capi.library()
    return c.LLVMGetLinkage(value) in (c.LLVMInternalLinkage, c.LLVMPrivateLinkage)


def is_inline(function: Handle) -> bool:
    """Whether each file that uses it has a copy, as with templates."""
    c = capi.library()
    copied = c.LLVMLinkOnceAnyLinkage, c.LLVMLinkOnceODRLinkage, c.LLVMAvailableExternallyLinkage
    return c.LLVMGetLinkage(function) in copied


def is_address_taken(function: Handle) -> bool:
    """A callee is a call's last operand. A computed `goto` takes only a block's address."""
    c = capi.library()
    return any(
        function in capi.operands(user)[:-1]
        if c.LLVMIsACallInst(user) or c.LLVMIsAInvokeInst(user)
        else not c.LLVMIsABlockAddress(user)
        for user in capi.users(function)
    )


def strong_symbols(path: Path) -> frozenset[str]:
    """Those that a module defines, and that no other module of its program may."""
    c = capi.library()
    with capi.parsed(path) as module:
        return frozenset(
            capi.name_of(value)
            for value in (*capi.functions(module), *capi.variables(module))
            if not c.LLVMIsDeclaration(value) and c.LLVMGetLinkage(value) == c.LLVMExternalLinkage
        )
