"""Features of the condition under which an edge is taken."""

from collections import Counter
from math import copysign, log1p
from typing import NamedTuple

from hotorder.core.loops import Loop
from hotorder.predict.analysis.code import CALLS, Code, Comparison, Condition, integer
from hotorder.predict.analysis.trips import induction
from hotorder.predict.analysis.values import Values
from hotorder.predict.learned.effects import Effects

KINDS = """constant parameter global field element dereference call library_call indirect_call
    acquired counter carried merged mask remainder sum shift other""".split()
_BY_OPCODE = {"": "constant", "parameter": "parameter", "phi": "merged", "select": "merged"}
_BY_OPCODE |= {"and": "mask", "urem": "remainder", "srem": "remainder"}
_BY_OPCODE |= dict.fromkeys(("add", "sub", "getelementptr", "fadd", "fsub"), "sum")
_BY_OPCODE |= dict.fromkeys(("shl", "lshr", "ashr", "mul", "udiv", "sdiv"), "shift")
_ONE_HOT = {kind: [kind == other for other in KINDS] for kind in KINDS}


class Test(NamedTuple):
    """The comparison that stands for a condition, with its more variable operand on the left."""

    equal: int
    """1 for ==, -1 for !=."""
    less: int
    """1 for < and <=, -1 for > and >=."""
    strict: bool
    conjunction: int
    """How many comparisons must all hold; negative if any one will do."""
    equalities: float
    """The mean of `equal` over all comparisons."""
    holds: float
    fails: float
    lean: float
    pointer: bool
    real: bool
    unsigned: bool
    bits: int
    constant: float
    """On a logarithmic scale, or -100."""
    zero: int
    """1 for == 0, -1 for != 0."""
    negative: int
    """1 if the value must be below about zero, -1 if above."""
    small: float
    """The logarithm of a positive bound: positive if the value must be below it."""
    mask_bits: int
    step: float
    chases: bool
    left_invariant: bool
    right_invariant: bool
    right_kind: int
    right_carried: bool
    left_distance: int
    left_tests: int
    same_tests: int
    callee_size: float
    callee_sites: float


NAMES = [*Test._fields, *(f"left_{kind}" for kind in KINDS)]


class Conditions:
    """The conditions of one function's branches, by block in `of`."""

    def __init__(self, code: Code, values: Values, effects: Effects) -> None:
        self._code, self._values, self._effects = code, values, effects
        self.of = {block: code.conditions(block) for block in code.branches}
        tests = [conditions[0].comparisons[0] for conditions in self.of.values()]
        self._subjects = Counter(self.location(test.left) for test in tests)
        self._tests = Counter((self.location(test.left), test.right) for test in tests)

    def main(self, condition: Condition) -> Comparison:
        """The comparison of an induction variable if there is one, and else the first."""
        for comparison in condition.comparisons[:4]:
            for written in (comparison, comparison.mirrored()):
                if (counter := induction(self._code, written.left)) and counter.step:
                    return written
        first = condition.comparisons[0]
        depths = [self._code.dominators.depth[self._code.home.get(v, 0)] for v in first[::2]]
        return first.mirrored() if depths[1] > depths[0] else first

    def location(self, value: str) -> tuple[str, ...]:
        """Equal for loads from one variable or field."""
        made = self._code.definition(value)
        return self.address(made.operands[0]) if made.opcode == "load" else ("", value)

    def address(self, pointer: str) -> tuple[str, ...]:
        made = self._code.definition(pointer)
        return made.operands if made.opcode == "getelementptr" else (pointer,)

    def features(self, block: int, condition: Condition) -> list[float]:
        code, test = self._code, self.main(condition)
        left, loop = code.definition(test.left), code.forest.innermost[block]
        equal, less = _sense(test)
        bound, counter = integer(test.right), induction(code, test.left)
        holds, fails = self._values.chances(code, condition)
        count = len(condition.comparisons)
        callee = left.operands[-1] if left.opcode in CALLS else ""
        mask = integer(left.operands[1]) if left.opcode == "and" else None
        near_zero = bound is not None and abs(bound) <= 1
        depth = code.dominators.depth
        row = Test(
            equal=equal,
            less=less,
            strict=test.relation in ("lt", "gt"),
            conjunction=0 if count == 1 else count if condition.every else -count,
            equalities=sum(_sense(each)[0] for each in condition.comparisons) / count,
            holds=holds,
            fails=fails,
            lean=holds - fails,
            pointer=test.domain == "pointer",
            real=test.domain == "real",
            unsigned=test.domain == "unsigned",
            bits=int(left.type[1:]) if left.type[1:].isdigit() else 0,
            constant=-100 if bound is None else signed_log(bound),
            zero=equal if bound == 0 else 0,
            negative=less if near_zero else 0,
            small=less * log1p(bound) if bound and bound > 1 else 0,
            mask_bits=(mask % 2**32).bit_count() if mask else 0,
            step=signed_log(counter.step) if counter else 0,
            chases=counter is not None and counter.update == "load",
            left_invariant=loop is not None and self._is_steady(test.left, loop),
            right_invariant=loop is not None and self._is_steady(test.right, loop),
            right_kind=KINDS.index(self._kind(test.right)),
            right_carried=induction(code, test.right) is not None,
            left_distance=depth[block] - depth[code.home.get(test.left, 0)],
            left_tests=self._subjects[self.location(test.left)],
            same_tests=self._tests[self.location(test.left), test.right],
            callee_size=log1p(self._effects.sizes.get(callee, 0)),
            callee_sites=log1p(len(self._values.calls.get(callee, ()))),
        )
        return [*row, *_ONE_HOT[self._kind(test.left)]]

    def _is_steady(self, value: str, loop: Loop) -> bool:
        """Whether a loop keeps the value, or the address that it comes from."""
        return all(self._code.is_invariant(v, loop) for v in self.location(value))

    def _kind(self, value: str) -> str:
        code = self._code
        made = code.definition(value)
        if counter := induction(code, value):
            return "counter" if counter.step else "carried"
        if made.opcode == "load":
            base, *indices = self.address(made.operands[0])
            if any(index[0] == "%" for index in indices):
                return "element"
            return "global" if base[0] != "%" else "field" if indices else "dereference"
        if made.opcode in CALLS:
            callee = made.operands[-1]
            if "acquires" in self._effects.roles.get(callee, ()) and made.type == "ptr":
                return "acquired"
            if callee in self._effects.sizes:
                return "call"
            return "library_call" if callee[0] == "@" else "indirect_call"
        return _BY_OPCODE.get(made.opcode, "other")


def signed_log(number: float) -> float:
    return copysign(log1p(abs(number)), number)


def _sense(test: Comparison) -> tuple[int, int]:
    """`Test.equal` and `Test.less`."""
    relation = test.relation
    return (relation == "eq") - (relation == "ne"), (relation[0] == "l") - (relation[0] == "g")
