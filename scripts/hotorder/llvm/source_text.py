"""The source text that stands at each debug location."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hotorder.llvm import capi
from hotorder.llvm.capi import Handle, Memo, ffi

LONGEST_LINE = 400
_WORD = re.compile(r"\w+")


class SourceText(NamedTuple):
    """A debug location by the text that stands there, which moving a line does not change."""

    line: str = ""
    rest: str = ""
    """The line from the location's column on."""
    callers: str = ""
    """Stands for the calls through which it was inlined."""
    words: Sequence[str] = ()


class SourceTexts(Memo[SourceText]):
    """For the locations of one module."""

    def __init__(self) -> None:
        super().__init__(self._text)
        self._c = capi.library()
        self._files = Memo(self._lines)

    def _text(self, location: Handle) -> SourceText:
        c = self._c
        if not location:
            return SourceText()
        lines = self._files[c.LLVMDIScopeGetFile(c.LLVMDILocationGetScope(location))]
        number, column = c.LLVMDILocationGetLine(location), c.LLVMDILocationGetColumn(location)
        text = lines[number - 1] if 0 < number <= len(lines) else ""
        start = max(column - 1, 0)
        before, rest = (
            text[max(start - LONGEST_LINE, 0) : start],
            text[start : start + LONGEST_LINE],
        )
        caller = self[c.LLVMDILocationGetInlinedAt(location)]
        callers = f"{caller.callers}>{caller.rest}" if caller.line else ""
        words = [f"'{word}" for word in _WORD.findall(before + rest)]
        return SourceText("".join((before + rest).split()), "".join(rest.split()), callers, words)

    def _lines(self, file: Handle) -> list[str]:
        """Latin-1 keeps columns, which count bytes. A `#line` may name a file that is not there."""
        c, size = self._c, ffi.new("unsigned *")
        parts = (c.LLVMDIFileGetDirectory, c.LLVMDIFileGetFilename) if file else ()
        texts = (part(file, size) for part in parts)
        path = Path(*(os.fsdecode(ffi.unpack(text, size[0])) for text in texts if size[0]))
        lines = path.read_bytes().splitlines() if path.is_file() else []
        return [line.decode("latin-1") for line in lines]
