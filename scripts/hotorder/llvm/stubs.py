"""Stubs in the place of functions that will not run, which then cost nothing to compile or read."""

import ctypes
from collections.abc import Mapping, Set
from pathlib import Path

from hotorder.llvm import capi
from hotorder.llvm.capi import Handle


def uses_of(path: Path, names: Set[str]) -> dict[str, int]:
    """The number of uses of each of these functions that may become a stub.

    One that has a name of the C library may not, as LLVM makes up calls of `memset` or `sqrt`.
    """
    library = ctypes.CDLL("libm.so.6")  # which finds the names of libc too
    with capi.parsed(path) as module:
        named = {capi.name_of(function): function for function in capi.definitions(module)}
        chosen = (name for name in sorted(names & named.keys()) if not hasattr(library, name))
        return {name: len(capi.users(named[name])) for name in chosen}


def make_stubs(path: Path, uses: Mapping[str, int]) -> None:
    """Replace those functions by stubs that trap, each with an address of its own.

    A function that has gained uses stays, since a pass such as `mergefunc` may have given it the
    runs of another. So does one with a computed `goto`, whose blocks have addresses.
    """
    c = capi.library()
    with capi.parsed(path) as module:
        unused = [
            function
            for function in capi.definitions(module)
            if len(users := capi.users(function)) <= uses.get(capi.name_of(function), -1)
            and not any(map(c.LLVMIsABlockAddress, users))
        ]
        for function in unused:
            stub, name = _stub(module, function), capi.ffi.string(c.LLVMGetValueName(function))
            c.LLVMReplaceAllUsesWith(function, stub)
            c.LLVMDeleteFunction(function)
            c.LLVMSetValueName2(stub, name, len(name))
        capi.write(module, path)


def _stub(module: Handle, function: Handle) -> Handle:
    c = capi.library()
    context = c.LLVMGetModuleContext(module)
    stub: Handle = c.LLVMAddFunction(module, b"", c.LLVMGlobalGetValueType(function))
    c.LLVMSetLinkage(stub, c.LLVMGetLinkage(function))
    plain = c.LLVMFunctionType(c.LLVMVoidTypeInContext(context), [], 0, False)
    trap = c.LLVMGetNamedFunction(module, b"llvm.trap")
    trap = trap or c.LLVMAddFunction(module, b"llvm.trap", plain)
    builder = c.LLVMCreateBuilderInContext(context)
    c.LLVMPositionBuilderAtEnd(builder, c.LLVMAppendBasicBlockInContext(context, stub, b"stub"))
    c.LLVMBuildCall2(builder, plain, trap, [], 0, b"")
    c.LLVMBuildUnreachable(builder)
    c.LLVMDisposeBuilder(builder)
    return stub
