"""Each heuristic alone, with the probability that Wu and Larus give it."""

import pytest

from hotorder import api
from hotorder.llvm.read import read_module
from hotorder.predict import PREDICTORS, wu_larus
from hotorder.predict.analysis.code import Code
from support import named

DIAMOND = """declare void @g()
define void @f(i32 %n, i32 %m, ptr %p, ptr %q) {{
test: %c = {}
      br i1 %c, label %yes, label %no
yes:  %a = add i32 1, 1
      {}
      br label %end
no:   %b = add i32 1, 1
      br label %end
end:  ret void
}}"""
LOOP = """define void @f(i32 %n, i32 %m) {
guard: %a = icmp slt i32 %n, %m
       br i1 %a, label %before, label %after
before: br label %head
head:  %i = phi i32 [0, %before], [%j, %back]
       %j = add i32 %i, 1
       br label %body
body:  %b = icmp sgt i32 %j, %i
       br i1 %b, label %after, label %latch
latch: %c = icmp slt i32 %m, %n
       br i1 %c, label %back, label %after
back:  br label %head
after: %k = add i32 1, 1
       br label %end
end:   ret void
}"""


def evidence(shop, text, block):
    function = read_module(shop.write("m.ll", text), PREDICTORS["wu-larus"].detail)["f"]
    return wu_larus.evidence(Code(function), function.blocks.index(block))


@pytest.mark.parametrize(
    ("test", "body", "expected"),
    [
        ("icmp slt i32 %n, %m", "", {}),
        ("icmp eq ptr %p, null", "", {"pointer": 0.40}),
        ("icmp ne ptr %p, %q", "", {"pointer": 0.60}),
        ("icmp slt i32 %n, 0", "", {"opcode": 0.16}),
        ("icmp slt i32 0, %n", "", {"opcode": 0.84}),
        ("icmp sgt i32 %n, -1", "", {"opcode": 0.84}),
        ("icmp eq i32 %n, 7", "", {"opcode": 0.16}),
        ("icmp slt i32 %n, %m", "%x = mul i32 %n, 2", {"guard": 0.62}),
        ("icmp slt i32 %n, %m", "call void @g()", {"call": 0.22}),
        ("icmp slt i32 %n, %m", "store i32 0, ptr %p", {"store": 0.45}),
        ("icmp slt i32 %n, %m", "ret void\nlost:", {"return": 0.28}),
    ],
)
def test_heuristics_outside_loops(shop, test, body, expected):
    assert evidence(shop, DIAMOND.format(test, body), "test") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("block", "name", "expected"),
    [("guard", "loop header", 0.75), ("body", "loop exit", 0.20), ("latch", "loop branch", 0.88)],
)
def test_heuristics_of_loops_see_through_empty_blocks(shop, block, name, expected):
    assert evidence(shop, LOOP, block) == pytest.approx({name: expected})


def test_evidence_is_combined_and_propagated(shop):
    module = shop.write("m.ll", DIAMOND.format("icmp ne ptr %p, null", "call void @g()"))
    yes = 0.6 * 0.22 / (0.6 * 0.22 + 0.4 * 0.78)
    expected = {"test": 1, "yes": yes, "no": 1 - yes, "end": 1}
    assert named(api.predict(module, "wu-larus")["f"]) == pytest.approx(expected)
