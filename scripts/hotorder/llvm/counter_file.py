"""The file in which all processes of one run count. instrument.c has the other side of it."""

import os
import resource
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hotorder.core.errors import HotorderError
from hotorder.llvm.counting import RUNTIME_WORDS, WORD_BYTES
from hotorder.llvm.instrument import slot_bytes

_MARK = b"hotorder counts in:"
_LENGTH = 1 << 40
"""The file is sparse, so only the pages that hold a count take up space."""


@contextmanager
def counter_file(executable: Path, size: int) -> Iterator[Path]:
    """An empty counter file. `executable` is replaced by a copy that has the file's path inside.

    The path is not in a variable, as the program may clear its environment and execute itself
    again. It may also become another user, so anyone may write to the file. That is safe since its
    name is random and stands only in the executable, which others can run but not read.
    """
    code = bytearray(executable.read_bytes())
    start = code.rfind(_MARK) + len(_MARK)
    if start < len(_MARK):
        raise HotorderError(f"{executable} is not instrumented")
    with tempfile.TemporaryDirectory(prefix="hotorder-") as folder:
        path = Path(folder, secrets.token_hex()).absolute()
        code[start : start + len(bytes(path)) + 1] = bytes(path) + b"\0"
        executable.unlink()
        executable.touch(0o700, exist_ok=False)
        executable.write_bytes(code)
        path.touch()
        allowed = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
        length = _LENGTH if allowed == resource.RLIM_INFINITY else min(_LENGTH, allowed)
        os.truncate(path, max(length, 2 * slot_bytes(size)))
        for each, mode in ((executable, 0o711), (path, 0o666), (path.parent, 0o711)):
            each.chmod(mode)
        yield path


def read_counters(path: Path, size: int) -> NDArray[np.int64] | None:
    """The sum over the slots, of which each thread takes one. None if the program never began."""
    with path.open("rb") as file:

        def slot(number: int) -> NDArray[np.int64]:
            file.seek(number * slot_bytes(size))
            return np.frombuffer(file.read(RUNTIME_WORDS * WORD_BYTES + size), dtype=np.int64)

        total = slot(0).copy()
        failed, taken = total[:RUNTIME_WORDS]
        if failed:
            raise HotorderError("a process of the run found no room for its counters")
        for number in range(1, taken + 1):
            total += slot(number)
    return total[RUNTIME_WORDS:] if taken else None
