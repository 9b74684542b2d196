"""Induction variables, and how often the loops that they end are likely to repeat."""

from math import ceil, exp, floor, log
from typing import NamedTuple

from hotorder.core.loops import Loop
from hotorder.predict.analysis.code import Code, Comparison, integer
from hotorder.predict.analysis.values import ADDRESS, Values


class Induction(NamedTuple):
    """A value that `loop` carries from one trip to the next."""

    loop: Loop
    start: str
    update: str
    """The opcode that makes the next value, or `phi` if there are several."""
    step: int
    """What is added on each trip if that is a constant, or else 0."""
    ahead: int
    """What was added to the header's phi to give this value."""


class TripEstimate(NamedTuple):
    passes: float = 0
    """How often the test is passed before it fails; 0 if unknown."""
    certainty: float = 0
    """The share of the sources of start and bound that are constants."""


def induction(code: Code, value: str) -> Induction | None:
    value, ahead = _offset(code, value)
    block = code.home.get(value, 0)
    loop = code.forest.innermost[block]
    if code.definition(value).opcode != "phi" or not loop or loop.header != block:
        return None
    sources = code.function.predecessors[block]
    entrance = next(u for u in sources if not code.forest.holds(loop, u))
    following = code.plain(code.passed(loop.latches[0], block)[value])
    base, step = _offset(code, following)
    update = code.definition(following).opcode if len(loop.latches) == 1 else "phi"
    start = code.passed(entrance, block)[value]
    return Induction(loop, start, update, step if base == value else 0, ahead)


def proved_trips(code: Code, loop: Loop, exiting: int) -> TripEstimate:
    """What LLVM's scalar evolution knows of one exit of a loop."""
    counts = code.function.exit_counts
    passes = counts.get((loop.header, exiting)) or counts.get((loop.header, None))
    return TripEstimate(passes, 1) if passes else TripEstimate()


def guessed_trips(
    code: Code, values: Values, staying: Comparison, counter: Induction
) -> TripEstimate:
    """For a loop that goes on while `staying` holds of its `counter`.

    Scalar evolution looks at one function, so it knows nothing of `for (i = 0; i < n; i++)` where
    every caller passes 16 for `n`. On the `open` suite these guesses add 0.1 to the overlap.
    """
    if staying.domain == "pointer":
        return TripEstimate()
    start, sure_of_start = _typical(code, values, counter.start)
    bound, sure_of_bound = _typical(code, values, staying.right)
    steps = (bound - start - counter.ahead) / counter.step
    count = floor(steps) + 1 if staying.relation in ("le", "ge") else ceil(steps)
    certainty = sure_of_start * sure_of_bound
    return TripEstimate(count, certainty) if certainty and count > 0 else TripEstimate()


def _offset(code: Code, value: str) -> tuple[str, int]:
    """`value` as another one plus a constant."""
    made = code.definition(value)
    if made.opcode in ("add", "sub", "getelementptr") and len(made.operands) == 2:
        step = integer(made.operands[1])
        if step is not None:
            return code.plain(made.operands[0]), -step if made.opcode == "sub" else step
    return value, 0


def _typical(code: Code, values: Values, value: str) -> tuple[float, float]:
    """A geometric mean of the constants that may reach `value`, and their share."""
    spread = {n: p for n, p in values.spread(code, value).items() if abs(n) < ADDRESS}
    known = sum(spread.values())
    if len(spread) == 1:
        return next(iter(spread)), known
    if spread:
        return exp(sum(p * log(1 + max(n, 0)) for n, p in spread.items()) / known) - 1, known
    made = code.definition(code.plain(value))
    if (
        made.opcode in ("and", "urem", "srem")
        and 0 < (most := integer(made.operands[1]) or 0) < 256
    ):
        return (most + 1) / 2, 0.5  # the remainder of an unrolled loop, for one
    return 0, 0
