"""Functions and variables as the linker sees them, and their names in clang's profiles."""

import re
from functools import lru_cache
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
        return plain_symbol(self.name)


@lru_cache(1 << 16)
def plain_symbol(name: str) -> str:
    """Less its file and the hashes of a path and a CFG, which change while the function does not.

    `-funique-internal-linkage-names` appends the first hash, and `-do-comdat-renaming` the second.

    >>> plain_symbol("a.c;_ZL1fv.__uniq.2208541634"), plain_symbol("_Z1gv.742261418966")
    ('_ZL1fv', '_Z1gv')
    """
    return re.sub(r"(\.__uniq)?\.\d{7,}", "", name.rpartition(";")[2])


def from_frontend(name: str) -> str:
    """A front-end profile has a `:` after the file of a static function. We always write a `;`.

    >>> from_frontend("a.c:f"), from_frontend("-[List add:]")
    ('a.c;f', '-[List add:]')
    """
    return re.sub(r"^(.*?\.[\w+]+):", r"\1;", name)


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
