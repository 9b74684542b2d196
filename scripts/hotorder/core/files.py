"""Writing files so that an interrupted run never leaves half of one."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hotorder.core.errors import HotorderError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends without an error."""
    if path.is_dir():
        raise HotorderError(f"{path} is a folder")
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/null
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".hotorder-") as folder:
        draft = Path(folder, path.name)
        yield draft
        os.replace(draft, path)


def protect(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs."""
    for path in inputs:
        if output.is_file() and path.exists() and output.samefile(path):
            raise HotorderError(f"the output would overwrite the input {path}")


def write_text(path: Path, text: str) -> None:
    """Replace `path` with `text` in one step."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
