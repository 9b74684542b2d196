"""LLVM's own O3 pipeline, whole and one pass at a time."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from hotorder.llvm import tools

O3 = "default<O3>"
_NO_CHANGE = re.compile(r"(require|invalidate)<|verify$")


def steps() -> list[tuple[str, str]]:
    """The name of each pass of O3, and a pipeline that runs it alone on a whole module."""
    printed = tools.run(
        "opt", f"-passes={O3}", "-print-pipeline-passes", "-disable-output", os.devnull
    )
    return list(flattened(printed.stdout.strip()))


def flattened(pipeline: str) -> Iterator[tuple[str, str]]:
    """Each pass of a nested pipeline, inside the adaptors that it needs.

    >>> list(flattened("ipsccp,function<eager-inv>(sroa<modify-cfg>,loop(indvars)),verify"))
    [('ipsccp', 'ipsccp'), ('sroa', 'function(sroa<modify-cfg>)'), \
('indvars', 'function(loop(indvars))')]
    """
    around: list[str] = []
    for text, mark in re.findall(r"([^(),]*)([(),]|$)", pipeline):
        name = text.partition("<")[0]
        if mark == "(":
            around.append(name)
            continue
        if text and not _NO_CHANGE.match(text):
            adaptors = [adaptor for adaptor in around if adaptor != "devirt"]
            yield name, "".join(f"{a}(" for a in adaptors) + text + ")" * len(adaptors)
        if mark == ")":
            around.pop()


def allow_inlining(module: Path, output: Path) -> None:
    """At O0 clang marks every function `noinline`."""
    flags = "-passes=forceattrs", "-force-remove-attribute=noinline"
    tools.run("opt", *flags, module.absolute(), "-o", output)
