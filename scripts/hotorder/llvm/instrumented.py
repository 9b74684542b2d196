"""A function as one kind of profile sees it: where each counter lies, and what code is there."""

import copy
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hotorder.core.cfg import BranchTest, CallSite, Edge, File, Function, Graph
from hotorder.llvm.capi import INTEGER_PREDICATES
from hotorder.llvm.listing import Listing, source_of
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View

_PREDICATES = set(INTEGER_PREDICATES.values())

type Names = tuple[str, ...]
"""How to recognize a decision, which is a branch or a `ValueSite`, in another version of the code.

There are three names, the most particular first, or none if it has no debug location. The last is
`OPERATION REST LINE`, with the digests of its source line and of the rest of that. The second adds
the constant that it compares with, and the first the calls through which it was inlined.
"""


def is_outermost(names: Names) -> bool:
    """Whether a decision is in its function's own source text, and not inlined into it."""
    return names[0].startswith(" in ")


def line_of(names: Names) -> str:
    """The source line of a decision, which is also one of its block's tokens."""
    return names[-1].split(" ", 2)[2] if names else ""


class Criterion(NamedTuple):
    """What a branch or a `select` tests, as LLVM turns one into the other. A call is its own."""

    operation: str
    """The relation of a `BranchTest`, or else the operation that gives the condition."""
    location: int | None
    bound: int | None = None
    inverted: bool = False
    """Whether the second successor or value is taken when the relation holds."""


class ValueSite(NamedTuple):
    """A `select` with the number of its counter, or a value profile's kind and number."""

    kind: int
    number: int
    block: int
    condition: Criterion


@dataclass(frozen=True, eq=False)
class Instrumented(Graph):
    key: FunctionKey
    view: View
    listing: Listing
    listing_fingerprint: str = ""
    counters: Mapping[int, int] = field(default_factory=dict)
    """The block of each counter but those of `sites`."""
    size: int = 0
    """The number of counters. In a view without probes they are the entry and then each edge."""
    sites: Sequence[ValueSite] = ()
    conditions: Mapping[int, Criterion] = field(default_factory=dict)
    """Of each block that has several successors."""
    constants: Mapping[int, Mapping[int, int]] = field(default_factory=dict)
    """For each block that has any, its `Function.cases`."""
    source: Path = Path()
    unit: str = ""
    """What stands for `source` in the names of its static functions."""
    static: bool = False
    inline: bool = False
    """Whether each file that uses it has a copy, as with templates."""
    address_taken: bool = False
    module: Path = Path()
    """Bitcode that has these blocks, without the counters. A snapshot has none."""

    @property
    def exposed(self) -> bool:
        """Whether it may have callers that we do not see."""
        return self.address_taken or not self.static

    @property
    def shape(self) -> object:
        sites = [(site.kind, site.number, site.block) for site in self.sites]
        return self.view, self.key.hash, self.successors, self.counters, sites

    def has_code_of(self, other: Instrumented) -> bool:
        ours, theirs = ((f.listing_fingerprint, f.successors) for f in (self, other))
        return ours == theirs

    @cached_property
    def tokens(self) -> Sequence[Sequence[str]]:
        return self.listing.tokens()

    @cached_property
    def blocks_with_code(self) -> list[int]:
        """Those that do more than jump, and so have tokens."""
        return [block for block, body in enumerate(self.listing.bodies) if body[0][0] != "jump"]

    @cached_property
    def calls(self) -> Sequence[CallSite]:
        """The direct calls, with each callee under its name in profiles."""
        return [
            CallSite(block, position, self._named(operation)[1:])
            for block, body in enumerate(self.listing.bodies)
            for position, (operation, _, _) in enumerate(body)
            if operation[0] == "@" and not operation.startswith("@llvm.")
        ]

    @cached_property
    def cases(self) -> Mapping[Edge, frozenset[int]]:
        """The constants for which a `switch` takes each edge."""
        cases = defaultdict[Edge, set[int]](set)
        for block, targets in self.constants.items():
            if self.listing.bodies[block][-1][0] == "switch":
                cases[block, self.successors[block][0]] = set()
                for constant, target in targets.items():
                    cases[block, target].add(constant)
        return {edge: frozenset(constants) for edge, constants in cases.items()}

    @cached_property
    def decisions(self) -> Sequence[Names]:
        """For each block, the names of its branch if it has several successors."""
        return [self.names(self.conditions.get(block)) for block in range(len(self))]

    def names(self, condition: Criterion | None) -> Names:
        line, rest, callers = self.listing.text(condition.location if condition else None)
        if not (condition and line):
            return ()
        name = f"{condition.operation} {rest} #{line}"
        return f"{callers} in {condition.bound} {name}", f"{condition.bound} {name}", name

    def outline(self, name: str) -> Function:
        """The graph as provenance takes it, which is enough for a function that never ran."""
        own = self.listing.definitions[0]
        return Function(name, self.blocks, self.successors, source_of(own), File(own[2]))

    def detailed(self, name: str) -> Function:
        """The same with all that provenance reads."""
        origin, origins = self.listing.origins(), []
        for body, targets in zip(self.listing.bodies, self.successors, strict=True):
            origins.append([(self._named(operation), origin[at]) for operation, _, at in body])
            last, end = origins[-1][-1]
            if last in ("jump", "br", "switch", "indirectbr"):
                origins[-1][-1] = "branch" if len(targets) > 1 else "br", end
        tests = {
            block: BranchTest(relation, bound, not inverted)
            for block, (relation, _, bound, inverted) in self.conditions.items()
            if relation in ("==", "<")
        }
        cases = [self.constants.get(block, {}) for block in range(len(self))]
        return copy.replace(self.outline(name), origins=origins, cases=cases, comparisons=tests)

    def _named(self, operation: str) -> str:
        """An operation as `Function.origins` has it, with a callee under its name in profiles."""
        if operation.startswith("@;"):
            return f"@{self.unit}{operation[1:]}"
        return "icmp" if operation in _PREDICATES else operation
