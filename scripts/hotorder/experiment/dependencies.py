"""The files that a program's last build read, by clang's account, and whether one has changed.

They cannot be a rule's inputs, as they are known only once it has run, and Snakemake would take
the longer list for a change. So the rule has a param, the `generation`, which is stored with the
list and stays the same until one of the files differs.
"""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from hotorder.core.files import write_text
from hotorder.experiment.artifacts import digest_of


def generation(listing: Path) -> str:
    if not listing.exists():
        return ""
    stored = json.loads(listing.read_bytes())
    now = {name: _cached_digest(name) for name in stored["files"]}
    if now == stored["files"]:
        return str(stored["generation"])
    return hashlib.sha1(repr((stored["generation"], now)).encode()).hexdigest()


def save(listing: Path, generation: str, files: Iterable[Path]) -> None:
    """A file that is absent is listed too, so that making it is a change."""
    digests = {name: _digest(name) for name in sorted(map(portable, files))}
    write_text(listing, json.dumps({"generation": generation, "files": digests}, indent=1))


def portable(path: Path) -> str:
    """Relative inside the working folder, so that moving the folder reruns nothing."""
    path = path.absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _digest(name: str) -> str | None:
    try:
        return digest_of(Path(name))
    except OSError:
        return None


_cached_digest = cache(_digest)
