"""What an instruction can be recognized by after an edit: its operation and its source text.

Line numbers and the names of values are left out, since any edit above it changes those.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from hotorder.core.cfg import Function, Instruction, Origin
from hotorder.llvm.instrumented import Names
from hotorder.llvm.symbols import without_suffixes

LONGEST_LINE = 400
_WORD = re.compile(r"\w+")


class SourceText(NamedTuple):
    """The text at a debug location, without white space."""

    line: str
    rest: str
    """The line from the location's column on."""
    callers: str
    """The `rest` of each call through which it was inlined."""
    words: Sequence[str]


def operation_of(instruction: Instruction) -> str:
    """An opcode, a comparison's predicate, `jump`, or the `@callee` of a direct call."""
    opcode, _, _, predicate, operands = instruction
    if opcode in ("call", "invoke"):
        return _symbol(operands[-1]) if operands[-1][0] == "@" else "call"
    if predicate:
        return predicate if opcode == "icmp" else f"f{predicate}"
    return "jump" if opcode == "br" and not operands else opcode


class Tokenizer:
    """For the functions of one module, whose source files it reads once."""

    def __init__(self) -> None:
        self._text, self._lines, self._constant = cache(self._read), cache(_lines), cache(_constant)

    def tokens(self, operation: str, operands: Sequence[str], origin: Origin) -> list[str]:
        tokens, text = [operation], self._text(origin)
        if operation not in ("br", "switch"):
            tokens.append(f"{operation} {''.join(map(self._constant, operands))}")
        if text.line:
            tokens += [text.line, f"{operation} {text.rest}", *text.words]
            tokens += [text.callers, text.callers + text.line] if text.callers else []
        return tokens

    def decisions(self, function: Function) -> Callable[[int, int], Names]:
        """Gives the names of the decision at a block and a position of `function`.

        A branch and a `select` go by their condition, as LLVM turns one into the other.
        """
        conditions = {
            instruction.name: (instruction, origin)
            for body, origins in zip(function.instructions, function.origins, strict=True)
            for instruction, (_, origin) in zip(body, origins, strict=True)
            if instruction.type.endswith(("i1", "i1>"))
        }

        def names(block: int, position: int) -> Names:
            instruction = function.instructions[block][position]
            operation = operation_of(instruction)
            text = self._text(function.origins[block][position][1])
            if operation in ("br", "select"):
                operation = "if"
                if condition := conditions.get(instruction.operands[0]):
                    operation, its_text = operation_of(condition[0]), self._text(condition[1])
                    text = its_text if its_text.line else text
            name = f"{operation} {len(text.rest)} {text.line}"
            return (f"{text.callers} in {name}", name) if text.line else ()

        return names

    def _read(self, origin: Origin) -> SourceText:
        lines, start = self._lines(origin.file.path), max(origin.column - 1, 0)
        text = lines[origin.line - 1] if 0 < origin.line <= len(lines) else ""
        near, rest = (text[i : start + LONGEST_LINE] for i in (max(start - LONGEST_LINE, 0), start))
        caller = origin.call and self._text(origin.call)
        callers = f"{caller.callers}>{caller.rest}" if caller and caller.line else ""
        words = [f"'{word}" for word in _WORD.findall(near)]
        return SourceText("".join(near.split()), "".join(rest.split()), callers, words)


def _lines(path: str) -> list[str]:
    """Latin-1 keeps columns, which count bytes. A `#line` may name a file that is not there."""
    content = Path(path).read_bytes() if Path(path).is_file() else b""
    return [line.decode("latin-1") for line in content.splitlines()]


def _constant(operand: str) -> str:
    """An integer or a named global stands for itself. Any other operand is just counted."""
    if operand[0] == "@":
        return "," if operand[1] in ".0123456789" else f"{_symbol(operand)[1:]},"
    return "," if operand[0] in "%cn" else f"{operand},"


_symbol = lru_cache(1 << 16)(without_suffixes)
