"""Reading Universal Binary JSON as XGBoost writes it."""

import io
from typing import Any

import numpy as np

_NUMBERS = dict(zip(b"iUIlLdD", map(np.dtype, "i1 u1 >i2 >i4 >i8 >f4 >f8".split()), strict=True))


def loads(content: bytes) -> Any:
    """Typed arrays become numpy's. Damage raises `LookupError` or `ValueError`.

    >>> loads(b"{i\\x01a[$U#i\\x02\\x07\\x09i\\x01b[#i\\x01Si\\x02hi}")
    {'a': array([7, 9], dtype=uint8), 'b': ['hi']}
    """
    read = io.BytesIO(content).read

    def numbers(marker: int, count: int) -> Any:
        kind = _NUMBERS[marker]
        return np.frombuffer(read(count * kind.itemsize), kind, count)

    def integer(marker: int) -> int:
        return int.from_bytes(read(_NUMBERS[marker].itemsize))

    def value() -> Any:
        marker = read(1)
        if marker == b"{":
            starts = iter(lambda: read(1)[0], ord("}"))
            return {read(integer(start)).decode(): value() for start in starts}
        if marker == b"S":
            return read(integer(read(1)[0])).decode()
        if marker != b"[":
            return numbers(marker[0], 1).item()
        if read(1) == b"$":
            kind, _, size = read(3)
            return numbers(kind, integer(size))
        return [value() for _ in range(integer(read(1)[0]))]

    return value()
