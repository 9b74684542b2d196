"""What chapters 5 and 7 of the thesis claim. docs/claims.md gives the reason for each tolerance."""

from collections.abc import Iterator
from typing import NamedTuple

from hotorder.report.claims import checks
from hotorder.report.claims.checks import Check, ahead, values

T1, T2, T3, T4, T5, T6, T7 = (f"Table 5.{number}" for number in range(1, 8))
F1 = "Figure 5.1"
TABLES = {T1: "rq1", T2: "rq2", T3: "rq3", T4: "rq4", F1: "rq5", T5: "rq6", T6: "rq6", T7: "rq7"}
"""The table of ours that has the cells of each."""

POINTS_BELOW = {"histogram": 0.5, "hash": 4}
SLOWER = 2
OPTIMIZED = "reference != 'O0' and target != 'O0'"
ONE_END_O0 = "(reference == 'O0') != (target == 'O0')"
ACROSS, SAME = "reference != target", "reference == target"


class Claim(NamedTuple):
    source: str
    text: str
    check: Check


def claims() -> Iterator[Claim]:
    """The published cells are unrepaired but the text repairs, so conclusions are judged twice."""
    yield from _prediction()
    yield from _projector_cells(T2)
    yield from _language_model()
    yield from _projector_cells(F1)
    for variant in ("-unrepaired", ""):
        yield from _projection(f"histogram{variant}", f"hash{variant}")
        yield from _single_passes(f"histogram{variant}", f"hash{variant}")
    yield from _time()


def _prediction() -> Iterator[Claim]:
    yield Claim(T1, "The cells of llvm", checks.near(values(T1, "llvm"), 1.0))
    yield Claim(T1, "random scores about 50", checks.between(values(T1, "random"), 47, 53))
    yield Claim(T1, "llvm beats random", ahead((T1, "llvm"), (T1, "random")))
    yield Claim(T1, "llvm never passes 80", checks.at_most(values(T1, "llvm"), 80))


def _projector_cells(source: str) -> Iterator[Claim]:
    for name, points in POINTS_BELOW.items():
        plain = f"{name}-unrepaired"
        yield Claim(source, f"The cells of {plain}", checks.near(values(source, plain), 3))
        yield Claim(source, f"The cells of {name}", checks.no_worse(values(source, name), points))


def _projection(histogram: str, hashes: str) -> Iterator[Claim]:
    best, other, llvm = (T2, histogram), (T2, hashes), (T1, "llvm")
    yield Claim(T2, f"{histogram} beats {hashes} across levels", ahead(best, other, ACROSS))
    yield Claim(T2, f"{histogram} beats {hashes} within a level", ahead(best, other, SAME))
    yield Claim(T2, f"{histogram} beats llvm among O1 to O3", ahead(best, llvm, OPTIMIZED))
    yield Claim(T2, f"llvm beats {histogram} to and from O0", ahead(llvm, best, ONE_END_O0))
    from_o0 = values(T2, histogram, "reference == 'O0' and target != 'O0'")
    yield Claim(T2, f"{histogram} never passes 80 from O0", checks.at_most(from_o0, 80))
    for name in (histogram, hashes):
        yield Claim(T4, f"{name} beats GPT-4o", ahead((T4, name), (T4, "llm")))


def _language_model() -> Iterator[Claim]:
    model = (T3, "llm")
    yield Claim(T3, "The cells of GPT-4o", checks.near_rerun(values(*model), 1.5))
    yield Claim(T3, "The cells of llvm", checks.near_rerun(values(T3, "llvm"), 1.5))
    yield Claim(T3, "random scores about 50", checks.between(values(T3, "random"), 47, 53))
    yield Claim(T3, "GPT-4o beats random", ahead(model, (T3, "random")))
    yield Claim(T3, "llvm beats GPT-4o", ahead((T3, "llvm"), model))
    yield Claim(T4, "The cells of GPT-4o", checks.near_rerun(values(T4, "llm"), 1.5))
    yield from _projector_cells(T4)
    yield Claim(T4, "GPT-4o projects better than it predicts", ahead((T4, "llm"), model))


def _single_passes(histogram: str, hashes: str) -> Iterator[Claim]:
    harmless = checks.share_above(values(F1, histogram), 99)
    yield Claim(F1, f"Most passes cost {histogram} under a point", checks.above(harmless, 50))
    lead = ahead((F1, histogram), (F1, hashes), pooled=True)
    yield Claim(F1, f"Passes cost {hashes} more than {histogram}", lead)
    worst = checks.places(histogram, ["loop-rotate", "simplifycfg"])
    text = f"loop-rotate and simplifycfg are the two worst passes for {histogram}"
    yield Claim(F1, text, checks.at_most(worst, 2))
    worst = checks.places(hashes, ["loop-rotate"])
    yield Claim(F1, f"loop-rotate is among the two worst for {hashes}", checks.at_most(worst, 2))


def _time() -> Iterator[Claim]:
    for name in ("llvm", "random"):
        yield Claim(T5, f"The seconds of {name}", checks.no_slower(values(T5, name), SLOWER))
    for source in (T6, T7):
        for name in ("hash", "histogram"):
            check = checks.no_slower(values(source, name), SLOWER)
            yield Claim(source, f"The seconds of {name}", check)
    histogram, hashes, llvm = (T6, "histogram"), (T6, "hash"), (T5, "llvm")
    text = "hash takes about 10 times as long as llvm"
    yield Claim(T6, text, checks.between(checks.ratio(hashes, llvm), 3, 30))
    text = "histogram takes about 100 times as long as llvm"
    yield Claim(T6, text, checks.between(checks.ratio(histogram, llvm), 30, 300))
    yield Claim(
        T6, "histogram is slower than hash", checks.above(checks.ratio(histogram, hashes), 1)
    )
    yield Claim(T6, "histogram needs under a minute", checks.at_most(values(*histogram), 60))
    yield Claim(T7, "The functions of each program", checks.near(values(T7, "functions"), 0))
    blocks = checks.bounded(
        values(T7, "blocks"), "±5%", lambda c: 0.05 - abs(c.ours / c.published - 1)
    )
    yield Claim(T7, "The blocks of each program", blocks)
    growth = checks.above(checks.steeper("histogram", "hash"), 0)
    yield Claim(T7, "The time of histogram grows faster with the blocks than that of hash", growth)
