"""Telling the kind of a profile by its first bytes, which needs none of the readers."""

from pathlib import Path


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(64)


def is_snapshot(path: Path) -> bool:
    """Whether it is compressed by xz, as no other profile is."""
    return path.is_file() and first_bytes(path).startswith(b"\xfd7zXZ\0")


def is_module(build: Path) -> bool:
    """Whether what stands for a build is a file of IR, as it may for a profile of our own."""
    return build.suffix in (".bc", ".ll")
