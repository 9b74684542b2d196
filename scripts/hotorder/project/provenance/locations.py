"""Names for points of the source program that two builds of it agree on.

Projection carries counts from a profiled build (the reference) to another (the target) by debug
locations. Each build has `Origin` objects of its own, one for each `DILocation`, and the two may
spell a static function's file or number a line's discriminators differently. `LocationTable`
translates the origins of both builds into one vocabulary:

- A *source position* is a function, a line and a column.
- A *source location* is a position with its discriminator, where the builds agree on that.
- An *inline context* is one copy of a source function's body, named by the chain of calls through
  which it was inlined (LLVM's `inlinedAt`). The chain is empty for the function itself.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from hotorder.core.cfg import Function, Origin, Source
from hotorder.match.functions import SourceIndex

type SourcePosition = tuple[Source, int, int]
type LocationId = int
"""The number that a `LocationTable` gave a source location."""
NO_LOCATION = -1


@dataclass(frozen=True, eq=False)
class InlineContext:
    """The body of `function`, either on its own or inlined into `caller` at `call_location`.

    A `LocationTable` makes one object for each and both builds use it, so identity compares them.
    """

    function: Source
    caller: InlineContext | None = None
    call_location: LocationId = NO_LOCATION

    def outwards(self) -> Iterator[InlineContext]:
        """This inline context and those that it was inlined into, innermost first."""
        inline: InlineContext | None = self
        while inline:
            yield inline
            inline = inline.caller


UNKNOWN_CALLER = InlineContext(Source(""))
"""The caller of code that was inlined at a call with no line, or at one that the reference lacks.

When simplifycfg merges the two calls in `if (c) f(1); else f(2);`, LLVM gives the merged call a
location that neither had. What is inlined there belongs to no single call of the source.
"""


class InlinedLocation(NamedTuple):
    """A source location within one inline context."""

    inline: InlineContext
    location: LocationId


def terminator(function: Function, block: int) -> Origin:
    """The origin of a block's last instruction."""
    return function.origins[block][-1][1]


@cache
def kind_of(operation: str) -> str:
    """The class of an operation, chosen so that optimization seldom changes it.

    instcombine may turn a `mul` into a `shl`, but both are a `value`. The other kinds are `call`,
    `store`, `copy` (memcpy, memmove and memset), `branch` (conditional, or a switch) and `jump`
    (unconditional). The kind is empty for an operation whose location does not tell where it runs.
    """
    if operation in ("phi", "alloca") or operation.startswith(("@llvm.lifetime", "@llvm.assume")):
        return ""
    if operation.startswith("@llvm."):
        return "copy" if operation.startswith("@llvm.mem") else "value"
    if operation == "call" or operation[0] == "@":
        return "call"
    return {"store": "store", "branch": "branch", "br": "jump"}.get(operation, "value")


class LocationTable(dict[Origin, InlinedLocation | None]):
    """Maps an origin of either build to its inlined location, or to None if it has no line."""

    def __init__(self, reference: Iterable[Function], target: Iterable[Function]) -> None:
        old = _discriminators(reference)
        index = SourceIndex(function for function, _, _ in old)
        self.source = cache(lambda source: index.find(source) or source)
        """The reference's name for a source function, as the builds may be in different folders."""
        new = {
            (self.source(function), line, column): found
            for (function, line, column), found in _discriminators(target).items()
        }
        self.has_factors = all(any(map(any, build.values())) for build in (old, new))
        """Whether both builds record unroll and vector factors. LLVM does so only with
        -fdebug-info-for-profiling, which we recognize by a discriminator other than 0."""
        self.inline_context = cache(InlineContext)
        self._locate_call = cache(self._locate)
        self._ids: dict[tuple[object, ...], LocationId] = {}

        in_old, in_new = ({function for function, _, _ in build} for build in (old, new))
        self._new_positions = {position for position in new.keys() - old if position[0] in in_old}
        lost = sum(function in in_new for function, _, _ in old.keys() - new)
        gained = len(self._new_positions)
        self.direction = math.tanh(3 * (lost - gained) / (lost + gained + 1))
        """Near 1 if the target is the more optimized build, and near -1 if the reference is. The
        optimizer deletes code, so that is the build that lacks more of the other's positions."""

        # Discriminators number the blocks of a line as clang emitted them, and it emits more blocks
        # when it optimizes, as for the cleanups that end lifetimes. The optimizer can only lose
        # numbers, so one that the optimized build alone has shows that the numberings differ.
        plain, optimized = (old, new) if self.direction >= 0 else (new, old)
        self._lines_numbered_differently = {
            position[:2]
            for position in old.keys() & new
            if not self.has_factors or optimized[position] - plain[position]
        }

    def __missing__(self, origin: Origin) -> InlinedLocation | None:
        self[origin] = where = self._locate(origin) if origin.line else None
        return where

    def is_new(self, origin: Origin) -> bool:
        """Whether only the target has code at this position, as after two calls were merged."""
        return (self.source(origin.function), origin.line, origin.column) in self._new_positions

    def _locate(self, origin: Origin) -> InlinedLocation:
        function = self.source(origin.function)
        if not (call := origin.call):
            inline = self.inline_context(function)
        elif call.line and not self.is_new(call):
            inline = self.inline_context(function, *self._locate_call(call))
        else:
            inline = self.inline_context(function, UNKNOWN_CALLER)
        comparable = (function, origin.line) not in self._lines_numbered_differently
        location = function, origin.line, origin.column, origin.discriminator if comparable else 0
        return InlinedLocation(inline, self._ids.setdefault(location, len(self._ids)))


def _discriminators(functions: Iterable[Function]) -> dict[SourcePosition, set[int]]:
    """For each position that has code, the discriminators of its calls, stores and branches.

    A call that was inlined counts as well, although no instruction is left of it.
    """
    found: dict[SourcePosition, set[int]] = defaultdict(set)
    calls = set()
    for operation, origin in {i for f in functions for block in f.origins for i in block}:
        discriminators = found[origin.function, origin.line, origin.column]
        if kind_of(operation) in ("call", "store", "branch"):
            discriminators.add(origin.discriminator)
        while (call := origin.call) and call not in calls:
            calls.add(origin := call)
            found[call.function, call.line, call.column].add(call.discriminator)
    return found
