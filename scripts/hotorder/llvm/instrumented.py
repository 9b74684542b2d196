"""A function as `-fprofile-generate` sees it: where each counter lies, and what code is there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hotorder.core.cfg import CallSite, Edge, Graph
from hotorder.llvm.symbols import FunctionKey

SELECT = -1
"""The kind of a site that counts how often a `select` took its first value."""

type Names = tuple[str, ...]
"""How to recognize a decision, which is a branch or a `ValueSite`, in another version of the code.

There are two names, or none if it has no debug location. The second is `OPERATION LENGTH LINE`: the
comparison or call, how far from the end of its source line it stands, and that line's text. The
first is `CALLERS in SECOND`, with the text of the calls through which it was inlined.
"""


def is_outermost(names: Names) -> bool:
    """Whether a decision is in its function's own source text, and not inlined into it."""
    return names[0].startswith(" in ")


def line_of(names: Names) -> str:
    """The source line of a decision, which is also one of its block's tokens."""
    return names[-1].split(" ", 2)[2] if names else ""


class ValueSite(NamedTuple):
    """A `select` with the number of its counter, or a value profile's kind and number."""

    kind: int
    number: int
    block: int
    names: Names


@dataclass(frozen=True, eq=False)
class Instrumented(Graph):
    key: FunctionKey
    static: bool
    source: Path
    module: Path
    """Bitcode that has these blocks, without the counters."""
    counters: dict[int, int]
    """The block of each counter but those of `sites`."""
    sites: Sequence[ValueSite]
    calls: Sequence[CallSite]
    """The direct calls, with each callee under its name in profiles."""
    tokens: Sequence[Sequence[str]]
    """What each block can be recognized by after an edit: its operations, their constants, and the
    text of their source lines. A block that only jumps has none."""
    decisions: Sequence[Names]
    """For each block, the names of its branch if it has several successors."""
    inline: bool = False
    """Whether each file that uses it has a copy, as with templates."""
    address_taken: bool = False
    cases: Mapping[Edge, frozenset[str]] = field(default_factory=dict)
    """The constants for which a `switch` takes each edge."""
    vtables: Sequence[str] = ()
    """The names in profiles of the vtables that its file defines."""

    @property
    def exposed(self) -> bool:
        """Whether it may have callers that we do not see."""
        return self.address_taken or not self.static

    @property
    def shape(self) -> object:
        return self.successors, [(site.kind, site.number, site.block) for site in self.sites]
