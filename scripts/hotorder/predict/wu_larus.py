"""Nine branch heuristics, combined as Dempster and Shafer combine evidence.

After Wu and Larus, "Static Branch Frequency and Program Profile Analysis".
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hotorder.core.cfg import Module
from hotorder.core.profile import Profiles
from hotorder.flow.propagate import propagate
from hotorder.predict.analysis.code import CALLS, Code, Comparison, integer


def predict(module: Module) -> Profiles:
    return {name: propagate(f, probabilities(Code(f))) for name, f in module.items()}


def probabilities(code: Code) -> list[list[float]]:
    """For each successor of each block. The targets of a switch are equally likely."""
    shares = [[1 / len(targets) for _ in targets] for targets in code.function.successors]
    for block in code.branches:
        if code.function.instructions[block][-1].opcode == "br":
            taken = combined(evidence(code, block).values())
            shares[block] = [taken, 1 - taken]
    return shares


def evidence(code: Code, block: int) -> dict[str, float]:
    """The probability of a `br`'s first successor by each heuristic that tells the two apart."""
    first, second = (
        _Side(code, block, code.landing(block, target), condition.comparisons)
        for target, condition in zip(
            code.function.successors[block], code.conditions(block), strict=True
        )
    )
    found = {}
    for name, (applies, probability) in HEURISTICS.items():
        if (to_first := applies(first)) != applies(second):
            found[name] = probability if to_first else 1 - probability
    if "loop branch" in found:
        found.pop("loop exit", None)
    return found


def combined(beliefs: Iterable[float]) -> float:
    """
    >>> round(combined([0.9, 0.8]), 3), round(combined([0.9, 0.1]), 3), combined([])
    (0.973, 0.5, 0.5)
    """
    taken = 0.5
    for belief in beliefs:
        taken = taken * belief / (taken * belief + (1 - taken) * (1 - belief))
    return taken


class _Side(NamedTuple):
    """One successor of `block`. `target` is the first block after it that does more than jump."""

    code: Code
    block: int
    target: int
    comparisons: list[Comparison]

    def repeats_loop(self) -> bool:
        """A back edge, or the edge into the body from the test of a loop that was not rotated."""
        at_header = self.code.is_header(self.block) and not self.leaves_loop()
        return at_header or self.code.forest.is_back_edge(self.block, self.target)

    def leaves_loop(self) -> bool:
        loop = self.code.forest.innermost[self.block]
        return loop is not None and not self.code.forest.holds(loop, self.target)

    def enters_loop(self) -> bool:
        code, after = self.code, self.code.function.successors[self.target]
        return self._optional() and any(
            code.is_header(block) and not code.forest.is_back_edge(self.block, block)
            for block in (self.target, *(after if len(after) == 1 else ()))
        )

    def pointers_differ(self) -> bool:
        return any(c.domain == "pointer" and c.relation == "ne" for c in self._only())

    def unusual_integer(self) -> bool:
        """Below zero, at most zero, or equal to a constant."""
        return any(
            c.domain in ("signed", "unsigned")
            and (bound := integer(c.right)) is not None
            and (c.relation == "eq" or (c.domain, c.relation, bound) in _NOT_POSITIVE)
            for c in self._only()
        )

    def uses_operand(self) -> bool:
        tested = {v for c in self._only() for v in (c.left, c.right) if v[0] == "%"}
        body = self.code.function.instructions[self.target]
        return self._optional() and any(tested.intersection(each.operands) for each in body)

    def calls(self) -> bool:
        body = self.code.function.instructions[self.target]
        callees = (each.operands[-1] for each in body if each.opcode in CALLS)
        return self._optional() and any(not callee.startswith("@llvm.") for callee in callees)

    def stores(self) -> bool:
        body = self.code.function.instructions[self.target]
        return self._optional() and any(each.opcode == "store" for each in body)

    def returns(self) -> bool:
        return self.code.function.instructions[self.target][-1].opcode == "ret"

    def _optional(self) -> bool:
        return not self.code.postdominates(self.target, self.block)

    def _only(self) -> list[Comparison]:
        return self.comparisons if len(self.comparisons) == 1 else []


# LLVM writes `x <= 0` as `x < 1`, and `x >= 0` as `x > -1`.
_NOT_POSITIVE = {("signed", *test) for test in (("lt", 0), ("le", 0), ("lt", 1), ("le", -1))}

HEURISTICS: dict[str, tuple[Callable[[_Side], bool], float]] = {
    "loop branch": (_Side.repeats_loop, 0.88),
    "loop exit": (_Side.leaves_loop, 1 - 0.80),
    "loop header": (_Side.enters_loop, 0.75),
    "pointer": (_Side.pointers_differ, 0.60),
    "opcode": (_Side.unusual_integer, 1 - 0.84),
    "guard": (_Side.uses_operand, 0.62),
    "call": (_Side.calls, 1 - 0.78),
    "store": (_Side.stores, 1 - 0.55),
    "return": (_Side.returns, 1 - 0.72),
}
"""What each heuristic looks for in a successor, and its probability if the other lacks that."""
