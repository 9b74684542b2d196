"""What LLVM's own analyses say of a module. The C API has none of them, so `opt` prints them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from hotorder.llvm import tools
from hotorder.llvm.debug_info import unescape

_NAME = r'%(?:"([^"]*)"|([^ :]+))'
_EDGE = re.compile(rf"edge {_NAME} -> .* probability is (0x\w+) / (0x\w+) = ")
# LLVM 19 began to print the type of a constant.
_COUNT = re.compile(
    rf"^(?:Loop {_NAME}: (?:<multiple exits>|backedge-taken count is)|  exit count for (.*):)"
    r" (?:i\d+ )?(\d+$)?",
    re.MULTILINE,
)


class Analyses(NamedTuple):
    """Of one function, as `opt` printed them."""

    text: str

    def probabilities(self) -> Iterator[float]:
        """One for each successor in each terminator. Cases with one target each have their sum."""
        return (int(part, 16) / int(whole, 16) for *_, part, whole in _EDGE.findall(self.text))

    def exit_counts(self, sources: Iterable[int]) -> dict[tuple[int, int | None], int]:
        """`Function.exit_counts`. `sources` has the block that each of the edges leaves."""
        found = _COUNT.findall(self.text)
        if not any(count for *_, count in found):
            return {}
        names = (unescape(quoted) or plain for quoted, plain, *_ in _EDGE.findall(self.text))
        blocks, counts, header = dict(zip(names, sources, strict=True)), {}, 0
        for quoted, plain, exiting, count in found:
            header = header if exiting else blocks[unescape(quoted) or plain]
            if count and (not exiting or exiting in blocks):
                counts[header, blocks.get(exiting)] = int(count)
        return counts


def analyze(module: Path, scalar_evolution: bool) -> Iterator[Analyses]:
    """Those of each function that the module defines, in order.

    To print an unnamed block, LLVM numbers all values of its function anew, which is quadratic.
    So `instnamer` runs first, and as it skips functions with `optnone`, that is removed.
    """
    printers = "print<branch-prob>" + ",print<scalar-evolution>" * scalar_evolution
    log = tools.run(
        "opt",
        f"-passes=forceattrs,function(instnamer,{printers})",
        "-force-remove-attribute=optnone",
        "-scalar-evolution-classify-expressions=false",
        "-disable-output",
        module.absolute(),
    )
    return map(Analyses, log.stderr.split("\n---- Branch Probabilities ----\n")[1:])
