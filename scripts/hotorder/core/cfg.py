"""Functions as control-flow graphs. A block is its index, and block 0 is the entry."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cached_property
from typing import NamedTuple

type Edge = tuple[int, int]


def reachable(starts: Iterable[int], neighbours: Callable[[int], Iterable[int]]) -> set[int]:
    """The blocks that `starts` lead to, themselves included.

    It runs several times on each function. networkx takes seven times as long on those of Lua,
    since it must first copy each graph.
    """
    pending = list(starts)
    seen = set(pending)
    while pending:
        for block in neighbours(pending.pop()):
            if block not in seen:
                seen.add(block)
                pending.append(block)
    return seen


@dataclass(frozen=True, eq=False)
class Graph:
    """The shape of a function. Block names are unique, and so are a block's successors."""

    name: str
    blocks: tuple[str, ...]
    successors: tuple[tuple[int, ...], ...]

    def __len__(self) -> int:
        return len(self.blocks)

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        return tuple((u, v) for u, targets in enumerate(self.successors) for v in targets)

    @cached_property
    def predecessors(self) -> Sequence[Sequence[int]]:
        sources: list[list[int]] = [[] for _ in self.blocks]
        for u, v in self.edges:
            sources[v].append(u)
        return sources

    @cached_property
    def exits(self) -> frozenset[int]:
        """Where flow may end: blocks with no successor, and those that lead to no such block."""
        last = {block for block, targets in enumerate(self.successors) if not targets}
        ending = reachable(last, self.predecessors.__getitem__)
        return frozenset(last | (set(range(len(self))) - ending))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for graphs with the same block names and edges, in whatever order."""
        names = self.blocks
        shape = sorted(names), sorted((names[u], names[v]) for u, v in self.edges)
        return hashlib.sha256(ascii(shape).encode()).hexdigest()[:16]


class Source(NamedTuple):
    """A function of the source program. `unit` is the file compiled if it is static, else ''."""

    name: str
    unit: str = ""


class File(NamedTuple):
    """A source file as debug information has it. DWARF has checksums from version 5 on."""

    name: str = ""
    checksum: str = ""
    path: str = ""
    """Where it was read from: `name` under the folder of the compilation."""


@dataclass(eq=False, slots=True)
class Origin:
    """Where an instruction came from. Instructions of one module share these objects."""

    function: Source
    line: int
    column: int
    discriminator: int = 0
    """Tells apart the blocks that one source line gave, as in a macro."""
    factor: int = 1
    """LLVM's duplication factor: how many copies unrolling and vectorizing made, if recorded."""
    call: Origin | None = None
    """The call through which it was inlined."""
    file: File = field(default=File())


NOWHERE = Origin(Source(""), 0, 0)


class Instruction(NamedTuple):
    """An instruction with its operands, each `%local`, `@global`, an integer, `null` or `const`.

    Blocks are not operands, and a call's last operand is its callee.
    """

    opcode: str
    name: str
    type: str
    predicate: str
    operands: tuple[str, ...]


class BranchTest(NamedTuple):
    """A branch takes its first successor when `x RELATION bound` has the truth value `holds`."""

    relation: str
    """`==` or `<`."""
    bound: int | None
    """None if it is no constant."""
    holds: bool


class CallSite(NamedTuple):
    """A call instruction, by its block and its position in that block."""

    block: int
    position: int
    callee: str


class Stride(NamedTuple):
    """By how much a loop's counter moves each trip, and whether the vectorizer made the loop."""

    step: int = 0
    vectorized: bool = False


class Detail(Flag):
    """What to read beside the graph. Each member fills the `Function` field of its name."""

    NONE = 0
    OPCODES = auto()
    INSTRUCTIONS = auto()
    ORIGINS = auto()
    PROBABILITIES = auto()
    WEIGHTS = auto()
    TEXT = auto()
    PARAMETERS = auto()
    LABELS = auto()
    CASES = auto()
    CALLS = auto()
    COMPARISONS = auto()
    SELECTS = auto()
    STRIDES = auto()
    EXIT_COUNTS = auto()


@dataclass(frozen=True, eq=False)
class Function(Graph):
    """A graph and what its blocks hold. A `Detail` that was not read is empty."""

    source: Source = field(default=Source(""))
    file: File = field(default=File())
    opcodes: Sequence[Sequence[str]] = ()
    instructions: Sequence[Sequence[Instruction]] = ()
    origins: Sequence[Sequence[tuple[str, Origin]]] = ()
    """Each instruction's operation and origin, whose line is 0 if it is unknown. An operation is an
    opcode, but `branch` for any terminator that chooses, and the `@callee` of a direct call."""
    probabilities: Sequence[Sequence[float]] = ()
    """LLVM's estimate for each successor of each block."""
    weights: Sequence[Sequence[float]] = ()
    """The same from a profile that the IR carries, for the blocks that have one."""
    text: str = ""
    cases: Sequence[Mapping[int, int]] = ()
    """For a block that switches on a value or tests it for equality, where each constant leads."""
    calls: Sequence[CallSite] = ()
    """The direct calls. One through an alias names the function behind it."""
    comparisons: Mapping[int, BranchTest] = field(default_factory=dict)
    """For a block that branches on an integer comparison."""
    selects: Mapping[tuple[int, int], BranchTest | None] = field(default_factory=dict)
    """The same for each `select`, by its block and its position."""
    strides: Mapping[int, Stride] = field(default_factory=dict)
    """For each block that ends in a conditional `br`."""
    exit_counts: Mapping[tuple[int, int | None], int] = field(default_factory=dict)
    """How often a loop goes round before an exit is taken, where scalar evolution finds that to be
    a constant. The key is the header and the exiting block, or None if the loop has only one."""
    parameters: Sequence[Instruction] = ()
    """Each as an instruction whose opcode is `parameter`."""
    labels: Sequence[Sequence[Sequence[int]]] = ()
    """For each block, the blocks that each of its phis names, and last those that its terminator
    names, repeats included."""


type Module = dict[str, Function]
"""The functions that a module defines, by symbol name."""
