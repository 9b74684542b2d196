"""Which functions of a binary may be called through a pointer, or from another file."""

import re
from collections.abc import Collection

import numpy as np

from hotorder.llvm.elf import Binary

_LEA = re.compile(rb"(?s)\x8d[\x05\x0d\x15\x1d\x25\x2d\x35\x3d](?=(....))")
"""The opcode and operand byte of `lea OFFSET(%rip), REGISTER`, and the offset."""


def address_taken(binary: Binary, starts: Collection[int]) -> set[int]:
    """Those of the addresses that occur in the file as a word, or as the result of a `lea`.

    That finds tables, relocations, exported symbols and immediates. It disassembles nothing, so
    now and then some other bytes look like an address.
    """
    found, wanted = set[int](), np.array([*starts])
    for _, address, size in binary.segments:
        content = binary.content(address, size)
        words = np.ndarray(max(len(content) - 3, 0), "<u4", content, strides=1)
        found.update(words[np.isin(words, wanted)].tolist())
        found.update(
            address + match.end() + 4 + int.from_bytes(match[1], "little", signed=True)
            for match in _LEA.finditer(content)
        )
    return found.intersection(starts)
