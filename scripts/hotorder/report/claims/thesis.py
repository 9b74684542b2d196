"""What chapters 5 and 7 of the thesis claim. docs/claims.md gives the reason for each tolerance."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from hotorder.report.claims import causes, checks
from hotorder.report.claims.causes import Explanation
from hotorder.report.claims.checks import Check, Subject, values
from hotorder.report.results import AS_PUBLISHED

T1, T2, T3, T4, T5, T6, T7 = (f"Table 5.{number}" for number in range(1, 8))
F1 = "Figure 5.1"
TABLES = {T1: "rq1", T2: "rq2", T3: "rq3", T4: "rq4", F1: "rq5", T5: "rq6", T6: "rq6", T7: "rq7"}
"""The table of ours that has the cells of each."""

HASH, HISTOGRAM = AS_PUBLISHED["hash"], AS_PUBLISHED["histogram"]
POINTS = 3
"""How far a projector's cell, a lead or a random draw may be off."""
ANSWERED_POINTS = 1.5
FUNCTIONS = 168
OPTIMIZED = "reference != 'O0' and target != 'O0'"
ONE_END_O0 = "(reference == 'O0') != (target == 'O0')"
ACROSS, SAME = "reference != target", "reference == target"


class Footing(Enum):
    """What is held against the thesis's values. Only the first can reproduce them."""

    LIKE_FOR_LIKE = auto()
    OTHER_METHOD = auto()
    OTHER_MACHINE = auto()


class Claim(NamedTuple):
    source: str
    text: str
    check: Check
    footing: Footing = Footing.LIKE_FOR_LIKE
    cause: Explanation = causes.gap_to_rerun
    """Asked if the claim is not reproduced."""
    remark: Explanation | None = None
    """Asked if the claim is judged."""


def claims() -> Iterator[Claim]:
    yield from _prediction()
    yield from _projection()
    yield from _language_model()
    yield from _single_passes()
    yield from _time()
    yield from _sizes()


def _cells(source: str, heuristic: str, points: float) -> Claim:
    check = Check(values(source, heuristic), points)
    name = "GPT-4o" if heuristic == "llm" else heuristic
    return Claim(source, f"The cells of {name}", check, remark=causes.from_rerun)


def _projector_cells(source: str) -> Iterator[Claim]:
    for name, artifact in AS_PUBLISHED.items():
        yield _cells(source, artifact, POINTS)
        check = Check(values(source, name), 0.5)
        yield Claim(source, f"The cells of {name}", check, Footing.OTHER_METHOD)


def _random(source: str) -> Claim:
    check = Check(values(source, "random"), above=50 - POINTS, at_most=50 + POINTS)
    return Claim(source, "random scores about 50", check, cause=causes.one_draw(source))


def _population(source: str, heuristic: str) -> Claim:
    check = Check(checks.functions(source, heuristic, FUNCTIONS), 10, percent=True)
    text = f"Each cell rests on {FUNCTIONS} functions"
    return Claim(source, text, check, cause=causes.by_level, remark=causes.by_level)


def _ahead(first: Subject, second: Subject, where: str = "", points: float = POINTS) -> Check:
    return Check(checks.lead(first, second, where), points, above=0)


def _of_projectors(source: str, text: str, check: Check) -> Claim:
    return Claim(source, text, check, remark=causes.as_described)


def _prediction() -> Iterator[Claim]:
    llvm = T1, "llvm"
    yield _cells(*llvm, 1)
    yield _random(T1)
    yield _population(*llvm)
    yield Claim(T1, "llvm beats random", _ahead(llvm, (T1, "random"), points=1 + POINTS))
    yield Claim(T1, "llvm never passes 80", Check(values(*llvm), 1, at_most=80))


def _projection() -> Iterator[Claim]:
    best, other, llvm = (T2, HISTOGRAM), (T2, HASH), (T1, "llvm")
    from_o0 = values(*best, "reference == 'O0' and target != 'O0'")
    yield from _projector_cells(T2)
    yield _population(*best)
    for text, check in {
        "Histogram beats Hash across levels": _ahead(best, other, ACROSS),
        "Histogram beats Hash within a level": _ahead(best, other, SAME),
        "Histogram beats llvm among O1 to O3": _ahead(best, llvm, OPTIMIZED),
        "llvm beats Histogram to and from O0": _ahead(llvm, best, ONE_END_O0),
        "Histogram never passes 80 from O0": Check(from_o0, POINTS, at_most=80),
    }.items():
        yield _of_projectors(T2, text, check)


def _language_model() -> Iterator[Claim]:
    predicted, projected = (T3, "llm"), (T4, "llm")
    yield _cells(*predicted, ANSWERED_POINTS)
    yield _cells(T3, "llvm", ANSWERED_POINTS)
    yield _random(T3)
    over_random = _ahead(predicted, (T3, "random"), points=ANSWERED_POINTS + POINTS)
    yield Claim(T3, "GPT-4o beats random", over_random)
    yield Claim(T3, "llvm beats GPT-4o", _ahead((T3, "llvm"), predicted))
    yield _cells(*projected, ANSWERED_POINTS)
    yield from _projector_cells(T4)
    yield Claim(T4, "GPT-4o projects better than it predicts", _ahead(projected, predicted))
    yield _of_projectors(T4, "Histogram beats GPT-4o", _ahead((T4, HISTOGRAM), projected))
    yield _of_projectors(T4, "Hash beats GPT-4o", _ahead((T4, HASH), projected))


def _single_passes() -> Iterator[Claim]:
    harmless = checks.share_above(values(F1, HISTOGRAM), 99)
    lead = checks.lead((F1, HISTOGRAM), (F1, HASH), pooled=True)
    worst = checks.places(HISTOGRAM, ["loop-rotate", "simplifycfg"])
    rotation = checks.places(HASH, ["loop-rotate"])
    yield from _projector_cells(F1)
    for text, check in {
        "Most passes cost Histogram under a point": Check(harmless, 10, above=50),
        "Passes cost Hash more than Histogram": Check(lead, POINTS, above=0),
        "loop-rotate and simplifycfg are the two worst for Histogram": Check(worst, 1, at_most=2),
        "loop-rotate is among the two worst for Hash": Check(rotation, 1, at_most=2),
    }.items():
        yield _of_projectors(F1, text, check)


def _time() -> Iterator[Claim]:
    histogram, hashes, llvm = (T6, HISTOGRAM), (T6, HASH), (T5, "llvm")
    for source, name in [llvm, (T5, "random"), hashes, histogram, (T7, HASH), (T7, HISTOGRAM)]:
        check = Check(values(source, name))
        yield Claim(source, f"The seconds of {name}", check, Footing.OTHER_MACHINE)
    minute = Check(values(*histogram), at_most=60)
    yield Claim(T6, "Histogram needs under a minute", minute, Footing.OTHER_MACHINE)
    for name, subject, times in (("Hash", hashes, 10), ("Histogram", histogram, 100)):
        check = Check(checks.ratio(subject, llvm), above=times * 3 // 10, at_most=times * 3)
        text = f"{name} takes about {times} times as long as llvm"
        yield Claim(T6, text, check, cause=causes.reading)
    slower = Check(checks.ratio(histogram, hashes), 50, percent=True, above=1)
    yield Claim(T6, "Histogram is slower than Hash", slower, cause=causes.reading)
    growth = Check(checks.steeper(HISTOGRAM, HASH), 50, percent=True, above=0)
    text = "The time of Histogram grows faster with the blocks than that of Hash"
    yield Claim(T7, text, growth, cause=causes.exponents)


def _sizes() -> Iterator[Claim]:
    functions = Check(values(T7, "functions"), 0)
    yield Claim(T7, "The functions of each program", functions, cause=causes.one_block)
    blocks = Check(values(T7, "blocks"), 5, percent=True)
    yield Claim(T7, "The blocks of each program", blocks, cause=causes.one_block)
