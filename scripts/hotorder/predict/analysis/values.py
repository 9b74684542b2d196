"""Which constants may reach a value, through phis, arguments, returns and globals.

This is evidence and no proof: each source counts alike, and nothing overflows.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from heapq import nlargest

from hotorder.core.calls import callers
from hotorder.core.cfg import Instruction
from hotorder.predict.analysis.code import CALLS, CASTS, Code, Comparison, Condition, integer

type Spread = Mapping[int, float]
"""The share of a value's sources that give each constant. The rest is unknown."""
type LocalValue = tuple[Code, str]

ADDRESS = 1 << 62
"""Stands for any pointer but null."""
DEPTH = 6
MOST_CONSTANTS = 6

ACQUIRING = "malloc calloc realloc strdup fopen fopen64 fdopen tmpfile _Znwm _Znam".split()
SUCCEEDING = "fclose fflush fseek fstat stat close ferror setjmp _setjmp __sigsetjmp".split()
_RESULTS: dict[str, Spread] = {f"@{name}": {ADDRESS: 0.99, 0: 0.01} for name in ACQUIRING} | {
    f"@{name}": {0: 0.99, -1: 0.01} for name in SUCCEEDING
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a << (b & 63),
    **dict.fromkeys(("lshr", "ashr"), lambda a, b: a >> (b & 63)),
    **dict.fromkeys(("udiv", "sdiv"), lambda a, b: a // (b or 1)),
    **dict.fromkeys(("urem", "srem"), lambda a, b: a % (b or 1)),
}


class Values:
    """The spreads of one module."""

    def __init__(self, codes: Collection[Code]) -> None:
        self._functions = {code.symbol for code in codes}
        self.calls = callers({code: code.calls for code in codes})
        """The sites that call each function."""
        self._sources: dict[str, list[LocalValue]] = defaultdict(list)
        """What each function returns, and what is stored in each global."""
        self._known: dict[tuple[Code | None, str, int], Spread] = {}
        for code in codes:
            for body in code.function.instructions:
                for each in body:
                    if each.opcode == "store" and each.operands[1][0] == "@":
                        self._sources[each.operands[1]].append((code, each.operands[0]))
                    elif each.opcode == "ret" and each.operands:
                        self._sources[code.symbol].append((code, each.operands[0]))

    def spread(self, code: Code, value: str, depth: int = DEPTH) -> Spread:
        if value[0] != "%":
            number = ADDRESS if value[0] == "@" else integer(value)
            return {} if number is None else {number: 1.0}
        key = code, value, depth
        if key not in self._known:
            self._known[key] = self._follow(code, code.definition(value), depth) if depth else {}
        return self._known[key]

    def chances(self, code: Code, condition: Condition) -> tuple[float, float]:
        """The shares of the sources for which a condition is known to hold, and to fail."""
        if not condition.every:
            return self.chances(code, condition.negated())[::-1]
        holds, spared = 1.0, 1.0
        for comparison in condition.comparisons:
            yes, no = self._chances(code, comparison)
            holds, spared = holds * yes, spared * (1 - no)
        return holds, 1 - spared

    def _chances(self, code: Code, comparison: Comparison) -> tuple[float, float]:
        relation, shares = getattr(operator, comparison.relation), [0.0, 0.0]
        for a, p in self.spread(code, comparison.left).items():
            for b, q in self.spread(code, comparison.right).items():
                if not a == b == ADDRESS:
                    signed = comparison.domain == "signed"
                    holds = relation(a, b) if signed else relation(a % 2**64, b % 2**64)
                    shares[not holds] += p * q
        return shares[0], shares[1]

    def _follow(self, code: Code, made: Instruction, depth: int) -> Spread:
        opcode, operands = made.opcode, made.operands
        if opcode in CASTS:
            return self.spread(code, operands[0], depth - 1)
        if opcode in ("alloca", "getelementptr"):
            return {ADDRESS: 1.0}
        if opcode in ("phi", "select"):
            return self._mixed([(code, v) for v in operands[opcode == "select" :]], depth)
        if opcode == "parameter":
            number = code.function.parameters.index(made)
            sites = self.calls.get(code.symbol, [])
            calls = ((c, c.function.instructions[site.block][site.position]) for c, site in sites)
            passed = [(c, call.operands[:-1][number : number + 1]) for c, call in calls]
            return self._mixed([(c, value) for c, values in passed for value in values], depth)
        if opcode in CALLS or opcode == "load":
            return _RESULTS.get(operands[-1]) or self._of_global(operands[-1], depth)
        if opcode in _ARITHMETIC:
            left, right = (self.spread(code, operand, depth - 1) for operand in operands)
            return _summed(
                (result, p * q)
                for a, p in left.items()
                for b, q in right.items()
                if max(abs(a), abs(b), abs(result := _ARITHMETIC[opcode](a, b))) < ADDRESS
            )
        return {}

    def _of_global(self, name: str, depth: int) -> Spread:
        """What a function returns or a variable holds. A variable's first value is unknown."""
        if name not in self._sources:
            return {}
        if (key := (None, name, depth)) not in self._known:
            unknown = name not in self._functions
            self._known[key] = self._mixed(self._sources[name], depth, unknown)
        return self._known[key]

    def _mixed(self, sources: list[LocalValue], depth: int, unknown: int = 0) -> Spread:
        return _summed(
            (number, share / (len(sources) + unknown))
            for code, value in sources
            for number, share in self.spread(code, value, depth - 1).items()
        )


def _summed(shares: Iterable[tuple[int, float]]) -> Spread:
    total: dict[int, float] = defaultdict(float)
    for number, share in shares:
        total[number] += share
    if len(total) <= MOST_CONSTANTS:
        return total
    return dict(nlargest(MOST_CONSTANTS, total.items(), key=lambda item: (item[1], item[0])))
