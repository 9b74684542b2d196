"""Which blocks of the IR the blocks of a machine function were compiled from.

The IR is that on which a profile counts, before most inlining. So a machine function holds a *copy*
of its own IR function, and one of each function that was inlined later, however deep:

    parse()  machine code     parse         the root
                               ├ next, at 12:9
                               └ next, at 20:5   each copy has counts of its own

An instruction's inline stack leads to its copy, and the rest of the stack to a source position in
that. The machine blocks with code from a position together run as often as the IR blocks with it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from hotorder.core.cfg import Edge
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.listing import Listing
from hotorder.llvm.symbols import plain_symbol
from hotorder.machine.cfg import MachineFunction
from hotorder.machine.listing import unsuffixed
from hotorder.match.edited_functions import grouped
from hotorder.match.paths import common_suffix

WEIGHTS = {"call": 4, "br": 2, "value": 1}
"""How far the position of each kind of instruction is trusted. A value is often moved."""
MOST_WEIGHT = 8

type Position = tuple[int, int, str]
"""A line, a column and a kind of instruction."""


class SameCode(NamedTuple):
    """Blocks of IR, and a sum over machine blocks and edges that should equal theirs."""

    blocks: frozenset[int]
    terms: frozenset[tuple[int | Edge, int]]


@dataclass(eq=False)
class InlineCopy:
    function: Instrumented
    caller: InlineCopy | None = None
    call_blocks: frozenset[int] = frozenset()
    """The blocks of the caller with the call that was inlined. The call may not be known."""
    same: dict[SameCode, float] = field(default_factory=lambda: defaultdict(float))
    """With the weight of each."""
    calls: dict[int, frozenset[int]] = field(default_factory=dict)
    """For the address of a call instruction, the blocks of IR with that call."""


@dataclass(eq=False)
class _Body:
    """The code of one source function within an IR function: its own, or one inlined early."""

    blocks: dict[Position, set[int]] = field(default_factory=lambda: defaultdict(set))
    switches: set[Position] = field(default_factory=set)
    callees: dict[int, dict[tuple[int, str], _Body | set[int]]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """By line, column and symbol: the body if it was inlined, and else the blocks that call it."""

    def callee(self, line: int, column: int, symbol: str) -> tuple[str, _Body | set[int] | None]:
        """GCC's columns are not clang's, and line tables alone have no mangled names."""
        calls = self.callees[line]
        named = [key for key in calls if key[1] == symbol]
        named = named or [key for key in calls if symbol in key[1] or key[0] == column]
        if nearest := min(named, key=lambda key: abs(key[0] - column), default=None):
            return nearest[1], calls[nearest]
        return symbol, None


class FunctionIndex:
    """The IR functions of a build, for looking up what machine code names."""

    def __init__(self, functions: Iterable[Instrumented]) -> None:
        self._named = grouped(functions, lambda function: plain_symbol(function.name))
        self.body = cache(_body_of)

    def find(self, symbol: str, file: str, beside: Instrumented | None) -> Instrumented | None:
        """Of static functions with one name, that of the same file, compiled `beside` another."""

        def nearness(function: Instrumented) -> tuple[bool, int]:
            same_unit = bool(beside and beside.source == function.source)
            return same_unit, common_suffix(function.listing.definitions[0][2], file)

        found = next(filter(None, map(self._named.get, self.spellings(symbol))), [])
        return max(found, key=nearness, default=None)

    @staticmethod
    def spellings(symbol: str) -> tuple[str, str]:
        """Its source function's symbol. A complete constructor is often the base one's alias."""
        source = unsuffixed(symbol)
        return source, re.sub(r"([CD])1(?=[EI])", r"\g<1>2", source)


def copies_in(machine: MachineFunction, listing: Listing, index: FunctionIndex) -> list[InlineCopy]:
    """The root, and then each copy after its caller. Nothing if the build lacks the function."""
    copies: list[InlineCopy] = []

    def place(location: int) -> tuple[InlineCopy, _Body] | None:
        line, _, _, _, call, _ = listing.locations[location]
        return inlined(call, 0 if call is None else listing.lines[line][0])

    @cache
    def inlined(call: int | None, definition: int) -> tuple[InlineCopy, _Body] | None:
        (symbol, _, file), caller, site = listing.definitions[definition], None, None
        if call is not None and (outer := place(call)):
            caller, body = outer
            symbol, site = body.callee(*listing.position(call), symbol)
            if isinstance(site, _Body):
                return caller, site
        if not (function := index.find(symbol, file, copies[0].function if copies else None)):
            return None
        copies.append(
            InlineCopy(function, caller, frozenset(site if isinstance(site, set) else ()))
        )
        return copies[-1], index.body(function)

    if not inlined(None, 0):
        return []
    holders = defaultdict[tuple[InlineCopy, _Body, Position], set[int]](set)
    for block in sorted(machine.reached):
        steps = zip(machine.bodies[block], listing.bodies[block], strict=True)
        for instruction, (kind, _, location) in steps:
            if location is not None and kind != "jump" and (found := place(location)):
                (copy, body), where = found, (*listing.position(location), kind)
                if where in body.blocks:
                    holders[copy, body, where].add(block)
                    if kind != "value":
                        copy.calls[instruction.address] = frozenset(body.blocks[where])
    for (copy, body, where), blocks in holders.items():
        terms = dict[int | Edge, int].fromkeys(blocks, 1)
        if where in body.switches:  # it may have become a chain of comparisons
            terms |= {
                (u, v): -1 for u in blocks for v in machine.successors[u] if v in blocks and v > u
            }
        same = SameCode(frozenset(body.blocks[where]), frozenset(terms.items()))
        copy.same[same] = min(copy.same[same] + WEIGHTS[where[2]], MOST_WEIGHT)
    return copies


def _body_of(function: Instrumented) -> _Body:
    listing, own = function.listing, _Body()

    @cache
    def body(location: int) -> _Body:
        line, _, _, _, call, _ = listing.locations[location]
        if call is None:
            return own
        number, column = listing.position(call)
        symbol = plain_symbol(listing.definitions[listing.lines[line][0]][0])
        found = body(call).callees[number].setdefault((column, symbol), _Body())
        return found if isinstance(found, _Body) else _Body()

    for block, operation, location in _located(function):
        (line, column), within = listing.position(location), body(location)
        is_call = operation == "call" or (operation[0] == "@" and "@llvm." not in operation)
        kind = (
            "call" if is_call else "br" if operation in ("br", "switch", "indirectbr") else "value"
        )
        within.blocks[line, column, kind].add(block)
        if operation == "switch":
            within.switches.add((line, column, kind))
        if is_call:
            blocks = within.callees[line].setdefault((column, plain_symbol(operation[1:])), set())
            if isinstance(blocks, set):
                blocks.add(block)
    return own


def _located(function: Instrumented) -> Iterator[tuple[int, str, int]]:
    """The instructions that have a line."""
    listing = function.listing
    for block, body in enumerate(listing.bodies):
        for operation, _, location in body:
            if location is not None and operation != "jump" and listing.position(location)[0]:
                yield block, operation, location
