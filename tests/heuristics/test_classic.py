"""The thesis's running example, arith_prog_sum, through its classic heuristics."""

import numpy as np
import pytest

from hotorder import api
from hotorder.core.cfg import Detail
from hotorder.llvm.read import read_module
from hotorder.match import hash, histogram
from support import named

ORIGINAL = """define i64 @sum(i64 %a, i64 %d, i64 %n) {
bb0: br label %bb1
bb1: %i1 = phi i64 [0, %bb0], [%i2, %bb3]
     %s1 = phi i64 [0, %bb0], [%s2, %bb3]
     %t1 = phi i64 [%a, %bb0], [%t2, %bb3]
     %p0 = icmp slt i64 %i1, %n
     br i1 %p0, label %bb2, label %bb4
bb2: %s2 = add i64 %s1, %t1
     %t2 = add i64 %t1, %d
     br label %bb3
bb3: %i2 = add i64 %i1, 1
     br label %bb1
bb4: ret i64 %s1
}
"""
AFTER_GVN = ORIGINAL.replace("br label %bb3\nbb3:", "").replace("%bb3]", "%bb2]")
ROTATED = """define i64 @sum(i64 %a, i64 %d, i64 %n) {
bb0: %p1 = icmp slt i64 0, %n
     br i1 %p1, label %bb1, label %bb5
bb1: br label %bb2
bb2: %i1 = phi i64 [0, %bb1], [%i2, %bb3]
     %s1 = phi i64 [0, %bb1], [%s2, %bb3]
     %t1 = phi i64 [%a, %bb1], [%t2, %bb3]
     %s2 = add i64 %s1, %t1
     %t2 = add i64 %t1, %d
     br label %bb3
bb3: %i2 = add i64 %i1, 1
     %p0 = icmp slt i64 %i2, %n
     br i1 %p0, label %bb2, label %bb4
bb4: br label %bb5
bb5: %s3 = phi i64 [0, %bb0], [%s2, %bb4]
     ret i64 %s3
}
"""


def matched(shop, matcher, target):
    old, new = (
        read_module(shop.write("m.ll", text), Detail.OPCODES | Detail.INSTRUCTIONS)["sum"]
        for text in (ORIGINAL, target)
    )
    return {old.blocks[u]: new.blocks[v] for u, v in matcher.match(old, new).items()}


def projected(shop, target, method):
    reference = shop.write("reference.ll", ORIGINAL)
    edges = {(0, 1): 3, (1, 2): 24, (1, 4): 3, (2, 3): 24, (3, 1): 24}  # Example 2.3
    profiles = {"sum": api.Profile.of_edges(read_module(reference)["sum"], 3, edges)}
    return api.project(reference, profiles, shop.write("target.ll", target), method)["sum"]


def test_example_3_2_the_llvm_predictor(shop):
    profile = api.predict(shop.write("m.ll", ORIGINAL), "llvm")["sum"]
    assert named(profile) == {"bb0": 1, "bb1": 32, "bb2": 31, "bb3": 31, "bb4": 1}


def test_example_4_1_hashes_across_gvn(shop):
    assert matched(shop, hash, AFTER_GVN) == {name: name for name in ("bb0", "bb1", "bb2", "bb4")}


def test_example_4_2_histograms_keep_the_loop_inside_the_rotated_loop(shop):
    matching = matched(shop, histogram, ROTATED)
    assert matching["bb0"] == "bb1"
    assert {"bb2", "bb3"} <= {matching[block] for block in ("bb1", "bb2", "bb3")}
    assert len(set(matching.values())) == 5  # Example 4.3: the block left over is matched too


def test_definition_4_5_sums_three_euclidean_distances():
    a, b = np.zeros((1, 3, 3)), np.array([[[3.0, 4, 1], [0, 1, 1], [6, 8, 2]]])
    assert histogram.distances(a, b).tolist() == [[5 + 1 + 10]]


@pytest.mark.parametrize("method", ["hash", "histogram", "hash-unrepaired", "histogram-unrepaired"])
def test_an_unchanged_function_keeps_its_counts(shop, method):
    assert projected(shop, ORIGINAL, method).blocks == [3, 27, 24, 24, 3]


def test_example_4_5_repair_conserves_what_matching_does_not(shop):
    assert not projected(shop, ROTATED, "histogram-unrepaired").is_conserved()
    profile = projected(shop, ROTATED, "histogram")
    assert profile.is_conserved()
    assert named(profile)["bb2"] == named(profile)["bb3"] == max(profile.blocks)


def test_random_is_a_seeded_permutation(shop):
    first, second = (api.predict(shop.write("m.ll", ROTATED), "random")["sum"] for _ in range(2))
    assert first.blocks == second.blocks
    assert sorted(first.blocks) == [1, 2, 3, 4, 5, 6]
