import math

import numpy as np
import pytest
import xgboost
from hypothesis import given

from hotorder import api
from hotorder.core.cfg import Graph
from hotorder.experiment.suites import open_suite
from hotorder.llvm import tools
from hotorder.llvm.read import read_module
from hotorder.predict import PREDICTORS, SHIPPED_MODEL, learned
from hotorder.predict.learned import features, model
from hotorder.predict.learned.guards import guarded
from support import ROOT, Workshop, graphs

DETAIL = PREDICTORS["learned"].detail
SHIPPED = model.load(SHIPPED_MODEL)


def matrix_of(path):
    module = read_module(path, DETAIL)
    return np.vstack([rows.matrix for _, rows in features.extract(module, module)])


def as_ir(graph):
    lines = ["define void @f(i32 %n) {"]
    for name, targets in zip(graph.blocks, graph.successors, strict=True):
        labels = [f"label %{graph.blocks[v]}" for v in targets]
        cases = " ".join(f"i32 {i}, {label}" for i, label in enumerate(labels[1:]))
        ends = ["ret void", f"br {', '.join(labels)}", f"br i1 %c{name}, {', '.join(labels)}"]
        end = ends[len(labels)] if len(labels) < 3 else f"switch i32 %n, {labels[0]} [{cases}]"
        lines += [f"{name}: %c{name} = icmp eq i32 %n, {len(lines)}", end]
    return "\n".join([*lines, "}"])


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    path = tmp_path_factory.mktemp("words") / "words.bc"
    api.build([ROOT / f"config/suites/tiny/{name}.c" for name in ("words", "table")], "O1", path)
    return path


def test_the_shipped_model_is_small_and_xgboost_gives_the_same_scores(words):
    assert SHIPPED_MODEL.stat().st_size < 2_000_000
    booster, matrix = xgboost.Booster({"nthread": 1}, model_file=SHIPPED_MODEL), matrix_of(words)
    assert booster.feature_names == features.NAMES
    trees = booster.num_boosted_rounds() // len(SHIPPED.members)
    for member in range(len(SHIPPED.members)):
        theirs = booster[member * trees : (member + 1) * trees].inplace_predict(matrix)
        assert SHIPPED.scores(matrix, [member]) == pytest.approx(theirs, abs=1e-4)


def test_the_shipped_model_knows_open_alone_and_each_family_has_a_stranger():
    suite = open_suite(ROOT / "config/suites/open.yaml")
    families = {suite.family(program) for program in suite.programs}
    assert set.union(*SHIPPED.members) == families
    assert set.intersection(*SHIPPED.members) == set()


def test_a_program_with_zlib_inside_is_judged_by_those_that_never_saw_zlib():
    def module(names):
        return {name: Graph(name, ("a", "b"), ((1,), ())) for name in names}

    own = [f"own{number}" for number in range(50)]
    zlib = ["longest_match", "pqdownheap", "gen_bitlen", "scan_tree", "send_tree"]
    assert SHIPPED.held_out_members(module(own + zlib[:2])) == list(range(len(SHIPPED.members)))
    (judge,) = SHIPPED.held_out_members(module(own + zlib))
    assert "zlib" not in SHIPPED.members[judge]


def test_features_rest_on_no_name_and_no_debug_information(words, tmp_path):
    tools.run("opt", "-passes=strip", words, "-o", tmp_path / "bare.bc")
    assert all(b[0] == "%" for f in read_module(tmp_path / "bare.bc").values() for b in f.blocks)
    assert np.array_equal(matrix_of(words), matrix_of(tmp_path / "bare.bc"))


def test_probabilities_are_positive_and_may_be_asked_for_one_function(words):
    module = read_module(words, DETAIL)
    found = learned.probabilities(module)
    assert learned.probabilities(module, ["main"]) == {"main": found["main"]}
    for shares in filter(None, (shares for function in found.values() for shares in function)):
        assert min(shares) > 0
        assert sum(shares) == pytest.approx(1)


def test_an_error_path_is_cold_and_a_loop_is_hot(shop):
    source = """#include <stdio.h>
    #include <stdlib.h>
    static void die(const char *why) { perror(why); exit(1); }
    int main(int argc, char **argv) {
      if (argc < 2) die("usage");
      int n = atoi(argv[1]), *a = malloc(n * sizeof *a);
      if (!a) die("memory");
      for (int i = 0; i < n; i++) a[i] = i;
      return a[0];
    }"""
    module = shop.build(source)
    assert api.score(api.profile(module, ["50"])[0], api.predict(module))["distinct"] == 100


@given(graph=graphs())
def test_any_graph_gets_a_valid_profile(tmp_path_factory, graph):
    path = Workshop(tmp_path_factory.getbasetemp()).write("any.ll", as_ir(graph))
    function = read_module(path, DETAIL & ~DETAIL.PROBABILITIES)["f"]
    even = [[1 / len(targets) for _ in targets] for targets in function.successors]
    module = {"f": type(function)(**vars(function) | {"probabilities": even})}
    for method in ("wu-larus", "learned"):
        profile = PREDICTORS[method].load()(module)["f"]
        assert profile.blocks[0] == 1
        assert all(0 <= count < math.inf for count in profile.blocks)


def test_exceptions_keep_llvms_estimate(shop):
    source = "void g(); int f() { try { g(); } catch (...) { return 1; } return 0; }"
    module = read_module(shop.build(source, name="f.cpp"), DETAIL)
    assert learned.probabilities(module)["_Z1fv"][0] == module["_Z1fv"].probabilities[0]


def test_guards_keep_a_loop_and_a_way_on_alive(shop):
    source = """#include <stdlib.h>
    void f(int *a, int n) {
      if (n < 0) exit(1);
      if (a[0]) a[1] = 0;
      a[2] = a[3] * a[4] + a[5] * a[6];
      for (int i = 0; i < n; i++) a[i] = 0;
    }"""
    wrong = np.array([0.99, 0.01, 0.99, 0.01, 0.01, 0.99])
    expected = [0.8, 0.2, 0.99, 0.01, 0.2, 0.8]
    assert guarded(wrong, matrix_of(shop.build(source))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: b"", "not a hotorder model"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: b'{"learner": {}}', "not a hotorder model"),
        (lambda content: content.replace(b'"version":1', b'"version":9'), "another release"),
        (lambda content: content.replace(b"loop_depth", b"loop_width"), "another release"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(words, tmp_path, monkeypatch, change, message):
    (path := tmp_path / "model.ubj").write_bytes(change(SHIPPED_MODEL.read_bytes()))
    monkeypatch.setenv(model.VARIABLE, str(path))
    with pytest.raises(api.HotorderError, match=message):
        api.predict(words)
