"""A module with only some of another's functions, so that the rest cost no time to analyze."""

import os
import shlex
import tempfile
from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path

from hotorder.llvm import tools


@contextmanager
def extracted(module: Path, symbols: Set[str]) -> Iterator[Path]:
    """A file of bitcode that lasts as long as the `with` block."""
    with tempfile.TemporaryDirectory() as folder:
        options, part = Path(folder, "options"), Path(folder, "part.bc")
        options.write_bytes(os.fsencode(shlex.join(f"--func={name}" for name in sorted(symbols))))
        tools.run("llvm-extract", f"@{options}", "--keep-const-init", module.absolute(), "-o", part)
        yield part
