"""Debug locations as `Origin`s."""

import os
import re
from functools import cache

from hotorder.core.cfg import NOWHERE, File, Origin, Source
from hotorder.llvm.capi import Handle, Memo, ffi, library, name_of, owned_text

_FIELD = re.compile(r'(\w+): (?:"([^"]*)"|<(0x\w+)>|([^,)]+))')
_ESCAPE = re.compile(rb"\\([0-9A-F]{2})")


class DebugInfo:
    """Reads the debug information of one module, each node once."""

    def __init__(self, module: Handle) -> None:
        self._c = library()
        self._context = self._c.LLVMGetModuleContext(module)
        self._scopes = Memo(self._scope)
        self._units = Memo(self._unit)
        self._files = Memo(self._file)
        self._shared = cache(self._new_origin)
        # Each inlined call has a node of its own, and keeps an origin of its own.
        self._calls = Memo(lambda call: self._new_origin(*self._parts(call)))
        self.origins = Memo(self._origin)
        self.origins[0] = NOWHERE

    def source(self, function: Handle) -> Source:
        subprogram = self._c.LLVMGetSubprogram(function)
        return self._scopes[subprogram][0] if subprogram else Source(name_of(function))

    def file(self, function: Handle) -> File:
        subprogram = self._c.LLVMGetSubprogram(function)
        return self._files[subprogram and self._c.LLVMDIScopeGetFile(subprogram)]

    def _origin(self, location: Handle) -> Origin:
        """From LLVM 22 on, `-g` gives each unrolled copy of an instruction a node of its own, which
        differs only in its `atomGroup`. They all get one origin."""
        return self._shared(*self._parts(location))

    def _parts(self, location: Handle) -> tuple[Handle, int, int, Handle]:
        c = self._c
        line, column = c.LLVMDILocationGetLine(location), c.LLVMDILocationGetColumn(location)
        scope, call = c.LLVMDILocationGetScope(location), c.LLVMDILocationGetInlinedAt(location)
        return scope, line, column, call

    def _new_origin(self, scope: Handle, line: int, column: int, call: Handle) -> Origin:
        function, discriminator, factor = self._scopes[scope]
        file = self._files[self._c.LLVMDIScopeGetFile(scope)]
        inlined_at = self._calls[call] if call else None
        return Origin(function, line, column, discriminator, factor, inlined_at, file)

    def _scope(self, scope: Handle) -> tuple[Source, int, int]:
        """The function around a scope, and the scope's discriminator and duplication factor."""
        fields = self._fields(scope)
        if "spFlags" not in fields:
            function = self._scopes[int(fields["scope"], 16)][0]
            return function, *decode_discriminator(int(fields.get("discriminator", 0)))
        static = "LocalToUnit" in fields["spFlags"] and "unit" in fields
        unit = self._units[int(fields["unit"], 16)] if static else ""
        return Source(fields.get("linkageName") or fields.get("name", ""), unit), 0, 1

    def _unit(self, unit: Handle) -> str:
        return os.path.normpath(self._files[int(self._fields(unit)["file"], 16)].name)

    def _file(self, file: Handle) -> File:
        if not file:
            return File()
        fields, size = self._fields(file), ffi.new("unsigned *")
        getters = self._c.LLVMDIFileGetDirectory, self._c.LLVMDIFileGetFilename
        texts = (get(file, size) for get in getters)
        path = os.path.join("", *(os.fsdecode(ffi.unpack(t, size[0])) for t in texts if size[0]))
        return File(fields.get("filename", ""), fields.get("checksum", ""), path)

    def _fields(self, node: Handle) -> dict[str, str]:
        """A node's fields as LLVM prints them: the C API has no getter for most of them."""
        value = self._c.LLVMMetadataAsValue(self._context, node)
        printed = owned_text(self._c.LLVMPrintValueToString(value))
        return {
            key: unescape(string) or address or plain
            for key, string, address, plain in _FIELD.findall(printed)
        }


def unescape(string: str) -> str:
    """The text of a quoted string in textual IR."""
    if "\\" not in string:
        return string
    raw = _ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), string.encode())
    return raw.decode(errors="backslashreplace")


def decode_discriminator(packed: int) -> tuple[int, int]:
    """The base discriminator and the duplication factor, which LLVM packs in 1, 7 or 14 bits each.

    >>> decode_discriminator(2074)
    (13, 8)
    """

    def take(bits: int) -> tuple[int, int]:
        if bits & 1:
            return 0, bits >> 1
        if bits & 0x40:
            return (bits >> 2) & 0xFE0 | (bits >> 1) & 0x1F, bits >> 14
        return (bits >> 1) & 0x1F, bits >> 7

    base, rest = take(packed)
    return base, take(rest)[0] or 1
