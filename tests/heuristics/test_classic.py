"""The thesis's running example, arith_prog_sum, through its classic heuristics."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from hotorder import api
from hotorder.core.cfg import Detail
from hotorder.llvm.read import read_module
from hotorder.match import hash, histogram, histogram_artifact
from hotorder.project.steps import in_turn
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


def test_example_4_2_needs_the_closest_pair_first(shop):
    """It matches bb3 with bb3. By Algorithm 6 to the letter, bb2 takes that block first."""
    literal = SimpleNamespace(match=partial(histogram.match, rules=histogram.Rules(pairs=in_turn)))
    assert matched(shop, histogram, ROTATED)["bb3"] == "bb3"
    assert matched(shop, literal, ROTATED)["bb2"] == "bb3"


def test_definition_4_5_sums_three_euclidean_distances():
    a, b = np.zeros((1, 3, 3)), np.array([[[3.0, 4, 1], [0, 1, 1], [6, 8, 2]]])
    assert histogram.distances(a, b).tolist() == [[5 + 1 + 10]]


@pytest.mark.parametrize("variant", ["", "-unrepaired", "-artifact"])
@pytest.mark.parametrize("method", ["hash", "histogram"])
def test_an_unchanged_function_keeps_its_counts(shop, method, variant):
    assert projected(shop, ORIGINAL, method + variant).blocks == [3, 27, 24, 24, 3]


def test_the_artifacts_hash_adds_up_the_blocks_that_land_on_one(shop):
    """GVN merges bb2 and bb3, and both have the opcodes of the merged block."""
    assert named(projected(shop, AFTER_GVN, "hash-artifact"))["bb2"] == 24 + 24


def test_the_artifacts_hash_sends_a_block_without_a_candidate_to_the_entry(shop):
    """Rotation leaves no block with the opcodes of bb1, bb2, bb3 or bb4."""
    counts = named(projected(shop, ROTATED, "hash-artifact"))
    assert counts == {"bb0": 27 + 24 + 24 + 3, "bb1": 3, "bb2": 0, "bb3": 0, "bb4": 0, "bb5": 0}


@pytest.mark.parametrize(("stores", "count"), [(5, 3), (6, 0)])
def test_the_artifacts_histogram_refuses_a_squared_distance_above_25(shop, stores, count):
    grown = ORIGINAL.replace("ret i64", "store i64 0, ptr null\n" * stores + "ret i64")
    assert named(projected(shop, grown, "histogram-artifact"))["bb4"] == count
    assert named(projected(shop, grown, "histogram-unrepaired"))["bb4"] == 3


def test_the_artifacts_distance_is_squared_and_counts_the_neighbours():
    a, b = np.zeros((1, 3, 3)), np.array([[[3.0, 4, 0], [0, 2, 1], [6, 8, 4]]])
    assert histogram_artifact.distances(a, b).tolist() == [[25 + 4 / 2 + 100 / 5 + 1 + 2]]


def test_a_region_that_is_displaced_in_the_third_round_stays_unmatched():
    """Row 3 takes column 0 from row 2, which takes column 1 from row 1, and so on up."""
    far = np.inf
    distance = np.array(
        [[far, far, 4, 5], [far, 3, 3.5, far], [1, 2, far, far], [0, far, far, far]]
    )
    assert dict(histogram_artifact.in_rounds(distance, first=True)) == {3: 0, 2: 1, 1: 2}


def test_a_first_region_that_finds_nothing_keeps_the_first_of_the_target():
    distance = np.array([[np.inf, np.inf], [0, 1]])
    assert dict(histogram_artifact.in_rounds(distance, first=True)) == {0: 0, 1: 1}
    assert dict(histogram_artifact.in_rounds(distance, first=False)) == {1: 0}


def test_example_4_5_repair_conserves_what_matching_does_not(shop):
    assert not projected(shop, ROTATED, "histogram-unrepaired").is_conserved()
    profile = projected(shop, ROTATED, "histogram")
    assert profile.is_conserved()
    assert named(profile)["bb2"] == named(profile)["bb3"] == max(profile.blocks)


def test_random_is_a_seeded_permutation(shop):
    first, second = (api.predict(shop.write("m.ll", ROTATED), "random")["sum"] for _ in range(2))
    assert first.blocks == second.blocks
    assert sorted(first.blocks) == [1, 2, 3, 4, 5, 6]
