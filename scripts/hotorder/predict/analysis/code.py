"""One function's instructions, indexed for questions about its branches."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from hotorder.core.cfg import CallSite, Function, Instruction
from hotorder.core.dominators import DominatorTree, backwards
from hotorder.core.loops import Loop, find_loops

CALLS = ("call", "invoke")
CASTS = ("zext", "sext", "trunc", "freeze", "ptrtoint", "inttoptr", "bitcast", "fpext", "fptrunc")
TRUE = "-1"
OUTSIDE = Instruction("", "", "", "", ())
"""What defines a constant or a global."""
REACH = 8
"""How many steps any walk takes, so that the time stays linear."""

_NEGATED = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


class Comparison(NamedTuple):
    """`relation` is eq, ne, lt, le, gt or ge; `domain` is signed, unsigned, pointer or real."""

    left: str
    relation: str
    right: str
    domain: str

    def negated(self) -> Comparison:
        return Comparison(self.left, _NEGATED[self.relation], self.right, self.domain)

    def mirrored(self) -> Comparison:
        relation = _MIRRORED.get(self.relation, self.relation)
        return Comparison(self.right, relation, self.left, self.domain)


class Condition(NamedTuple):
    """When an edge is taken: if `every` comparison holds, or else if any does."""

    comparisons: list[Comparison]
    every: bool = True

    def negated(self) -> Condition:
        return Condition([each.negated() for each in self.comparisons], not self.every)


class Code:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.symbol = "@" + function.name.removeprefix("@")
        """The function as an operand. One that has no name is already called that."""
        self._definitions = {parameter.name: parameter for parameter in function.parameters}
        self.home: dict[str, int] = {}
        """The block of each instruction that has a result."""
        self.calls: list[CallSite] = []
        """Each callee is an operand: `@name`, or the value that an indirect call goes through."""
        for block, body in enumerate(function.instructions):
            for position, instruction in enumerate(body):
                if instruction.opcode in CALLS:
                    self.calls.append(CallSite(block, position, instruction.operands[-1]))
                if instruction.name:
                    self._definitions[instruction.name] = instruction
                    self.home[instruction.name] = block
        self.forest = find_loops(function)

    @cached_property
    def dominators(self) -> DominatorTree:
        return DominatorTree(self.function)

    @cached_property
    def branches(self) -> list[int]:
        """The reachable blocks that end in a `br` or `switch` with a choice."""
        successors, bodies = self.function.successors, self.function.instructions
        return [
            block
            for block in sorted(self.forest.order)
            if len(successors[block]) > 1 and bodies[block][-1].opcode in ("br", "switch")
        ]

    def postdominates(self, later: int, earlier: int) -> bool:
        return self._postdominators.dominates(later + 1, earlier + 1)

    def definition(self, value: str) -> Instruction:
        return self._definitions.get(value, OUTSIDE)

    def plain(self, value: str) -> str:
        """`value` without its casts, and without the phis that merge nothing."""
        for _ in range(REACH):
            made = self.definition(value)
            if made.opcode not in CASTS and (made.opcode != "phi" or len(made.operands) != 1):
                break
            value = made.operands[0]
        return value

    def is_invariant(self, value: str, loop: Loop) -> bool:
        return value not in self.home or not self.forest.holds(loop, self.home[value])

    def is_used(self, value: str, below: int) -> bool:
        """Whether a block that `below` dominates has `value` as an operand."""
        places, tree = self._uses.get(value, []), self.dominators
        first = bisect_left(places, tree.position[below])
        return first < len(places) and places[first] < tree.position[below] + tree.size[below]

    def passed(self, source: int, target: int) -> dict[str, str]:
        """What each phi of `target` gets along the edge."""
        return self._passed.get((source, target), {})

    def path(self, source: int, target: int) -> Iterator[tuple[int, dict[str, str]]]:
        """The blocks that surely follow an edge, each with the values that phis took so far.

        At O0, `a && b` branches on a phi that is false when `a` was, so the path goes on there.
        """
        function, known = self.function, dict[str, str]()
        for _ in range(REACH):
            known = known | {p: known.get(v, v) for p, v in self.passed(source, target).items()}
            yield target, known
            last, choices = function.instructions[target][-1], function.successors[target]
            if self.is_header(target) or not choices:
                return
            if len(choices) > 1:
                decided = last.opcode == "br" and known.get(last.operands[0])
                if decided not in (TRUE, "0"):
                    return
                choices = choices[decided == "0" :]
            source, target = target, choices[0]

    def landing(self, source: int, target: int) -> int:
        """Where an edge really leads, past the blocks that only pass it on."""
        bodies, labels = self.function.instructions, self.function.labels
        for block, _ in self.path(source, target):
            if len(bodies[block]) > len(labels[block]):
                break
        return block

    def is_header(self, block: int) -> bool:
        loop = self.forest.innermost[block]
        return loop is not None and loop.header == block

    def conditions(self, block: int) -> list[Condition]:
        """The condition under which a branch goes to each of its successors."""
        function = self.function
        last = function.instructions[block][-1]
        if last.opcode == "br":
            taken = self._condition(last.operands[0], REACH // 2)
            return [taken, taken.negated()]
        subject = self.plain(last.operands[0])
        default, *targets = function.labels[block][-1]
        cases: dict[int, list[Comparison]] = {target: [] for target in function.successors[block]}
        for target, value in zip(targets, last.operands[1:], strict=False):
            cases[target].append(Comparison(subject, "eq", value, "signed"))
        none = [Comparison(subject, "eq", "const", "signed")]
        others = [case for target in cases if target != default for case in cases[target]]
        return [
            Condition(others or none, False).negated()
            if target == default
            else Condition(cases[target] or none, False)
            for target in cases
        ]

    def _condition(self, value: str, depth: int) -> Condition:
        value = self.plain(value)
        made = self.definition(value)
        if made.opcode in ("icmp", "fcmp"):
            comparison = self._comparison(made)
            if depth and comparison.right == "0" and self.definition(comparison.left).type == "i1":
                inner = self._condition(comparison.left, depth - 1)
                return inner if comparison.relation == "ne" else inner.negated()
            return Condition([comparison])
        if depth and made.type == "i1" and made.opcode in ("xor", "and", "or", "select", "phi"):
            parts = [self._condition(v, depth - 1) for v in made.operands[:REACH] if v[0] == "%"]
            if len(parts) == 1:
                inverts = made.opcode == "xor" and TRUE in made.operands
                return parts[0].negated() if inverts else parts[0]
            if parts:
                every = made.opcode == "and" or "0" in made.operands
                return Condition([each for part in parts for each in part.comparisons], every)
        return Condition([Comparison(value, "ne", "0", "unsigned")])

    def _comparison(self, made: Instruction) -> Comparison:
        """With a constant on the right. A test for NaN counts as one for equality."""
        types = {self.definition(operand).type for operand in made.operands}
        domain = "unsigned" if made.predicate[0] == "u" else "signed"
        domain = "real" if made.opcode == "fcmp" else "pointer" if "ptr" in types else domain
        relation = made.predicate[-2:] if made.predicate[-2:] in _NEGATED else "eq"
        left, right = map(self.plain, made.operands)
        comparison = Comparison(left, "ne" if made.predicate == "ord" else relation, right, domain)
        return comparison.mirrored() if left[0] != "%" else comparison

    @cached_property
    def _postdominators(self) -> DominatorTree:
        return DominatorTree(backwards(self.function))

    @cached_property
    def _uses(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for block in sorted(self.forest.order, key=self.dominators.position.__getitem__):
            position = self.dominators.position[block]
            for instruction in self.function.instructions[block]:
                for operand in instruction.operands:
                    places[operand].append(position)
        return places

    @cached_property
    def _passed(self) -> dict[tuple[int, int], dict[str, str]]:
        passed: dict[tuple[int, int], dict[str, str]] = defaultdict(dict)
        for block, labels in enumerate(self.function.labels):
            for phi, sources in zip(self.function.instructions[block], labels[:-1], strict=False):
                for source, value in zip(sources, phi.operands, strict=True):
                    passed[source, block][phi.name] = value
        return passed


def integer(operand: str) -> int | None:
    """The value of an integer constant, or of the null pointer."""
    if operand[0] in "%@c":
        return None
    return 0 if operand == "null" else int(operand)
