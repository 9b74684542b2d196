import numpy as np
import pandas as pd
import pytest

from hotorder import api
from hotorder.core import metrics
from hotorder.experiment.artifacts import Builds, Counts, load_estimates
from hotorder.experiment.stages import estimate as stage
from hotorder.experiment.stages import learn
from hotorder.experiment.stages.held_out import held_out_cells
from hotorder.flow.propagate import propagate
from hotorder.llvm.layout import RunCounts, to_arrays
from hotorder.llvm.read import read_module
from hotorder.predict import PREDICTORS
from hotorder.predict.learned import examples, loss, model, train
from support import snakemake

PROGRAMS = ["life", "sort"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    config = "suite=tiny", "programs=[life, sort]", "learned_model=results/tiny/model.ubj"
    estimates = "results/tiny/work/estimates/levels/learned/sort.npz"
    snakemake(folder, "--cores", 1, "train_model", "table_models", estimates, "--config", *config)
    return folder / "results/tiny"


@pytest.fixture(scope="module")
def found(results):
    return [results / f"work/examples/{program}.npz" for program in PROGRAMS]


@pytest.fixture(scope="module")
def sort(results):
    """Its module at O2, and its counts."""
    bitcode = Builds.load(results / "work/builds/levels/sort").bitcode("O2")
    counts = Counts.load(results / "work/counts/levels/sort")
    return read_module(bitcode, PREDICTORS["learned"].detail), counts


def estimate(results, path):
    builds = Builds.load(results / "work/builds/levels/sort")
    counts = Counts.load(results / "work/counts/levels/sort")
    cells = held_out_cells(path, builds, counts)
    methods = {"learned": PREDICTORS["learned"]._replace(model=path)}
    found = stage.estimate(methods, cells, builds, counts)["learned"]
    return {cell: ranking.tolist() for cell, ((ranking, _), *_) in found.items()}


def test_training_gives_the_same_bytes_again(results, found):
    again = train.committee(*learn.by_family(found, PROGRAMS))
    assert again == (results / "model.ubj").read_bytes()


def test_a_programs_own_counts_cannot_change_its_estimate(results, found, tmp_path):
    families, checksums = learn.by_family(found, PROGRAMS)
    true = families["sort"]
    families["sort"] = true._replace(shares=true.shares[::-1], pairs=true.pairs[:, ::-1])
    (lied_to := tmp_path / "lied_to.ubj").write_bytes(train.committee(families, checksums))
    assert lied_to.read_bytes() != (results / "model.ubj").read_bytes()
    honest = load_estimates(results / "work/estimates/levels/learned/sort.npz")
    for cell, row in estimate(results, lied_to).items():
        assert row == pytest.approx(honest.pop(cell)[0], rel=1e-3)
    assert not honest


def test_a_program_that_every_member_saw_is_not_scored(results, found, tmp_path):
    (tmp_path / "one.ubj").write_bytes(train.committee(*learn.by_family(found, ["one", "one"])))
    assert estimate(results, tmp_path / "one.ubj") == {}


def test_code_of_two_families_is_not_learned(found):
    families, _ = learn.by_family([*found, found[1]], [*PROGRAMS, "copy of sort"])
    assert list(families) == ["life"]


def test_the_table_has_each_kind_of_model(results):
    table = pd.read_csv(results / "tables/models.csv").set_index("model")
    assert {"single tree", "neural network", "XGBoost, block order (learned)"} < set(table.index)
    assert table["rmse"].between(0, 1).all()
    assert table.loc["XGBoost, block order (learned)", "pairs"] > 60


def test_stakes_add_up_to_the_distinct_metric(sort, monkeypatch):
    module, counts = sort
    monkeypatch.setattr(examples, "PAIRS_PER_BLOCK", 1000)
    ends = np.cumsum([len(function) for function in module.values()])
    truths = dict(zip(module, np.hsplit(counts.blocks("O2", module), ends), strict=False))
    by_checksum = {model.checksum(function): function for function in module.values()}
    for example in examples.examples(module, to_arrays(module, counts.counters("O2"))):
        function = by_checksum[example.checksums[0]]
        order = examples.find_loops(function).order
        guess = np.random.default_rng(0).permutation(len(function))
        hotter, colder = guess[order][example.pairs].T
        expected = metrics.score(function.blocks, truths[function.name], [guess])[0, :, 2].mean()
        assert 50 + 50 * np.sign(hotter - colder) @ example.stakes == pytest.approx(expected)


def test_the_sparse_system_agrees_with_propagation(sort):
    module, counts = sort
    example = next(examples.examples(module, to_arrays(module, counts.counters("O2"))))
    (function,) = (f for f in module.values() if model.checksum(f) == example.checksums[0])
    even = [[1 / len(targets) for _ in targets] for targets in function.successors]
    expected = np.array(propagate(function, even).blocks)[examples.find_loops(function).order]
    flow = loss.Flow(example, 1 / example.degrees.repeat(example.degrees))
    assert flow.frequencies == pytest.approx(expected, rel=1e-2)


def test_the_gradient_is_that_of_the_loss(found):
    sample = learn.by_family(found, PROGRAMS)[0]["sort"]
    objective, generator = loss.Loss(sample), np.random.default_rng(1)
    scores, *directions = generator.normal(size=(4, len(sample.shares)))
    for direction in directions:
        ahead, behind = (objective(scores + step * direction)[0] for step in (1e-6, -1e-6))
        assert objective(scores)[1] @ direction == pytest.approx((ahead - behind) / 2e-6, rel=1e-4)


def test_an_invoke_divides_its_flow(shop):
    text = """struct Guard { ~Guard(); }; Guard::~Guard() {}
    void step(int i) { if (i < 0) throw i; }
    int main() { for (int i = 0; i < 9; i++) { Guard guard; step(i); step(i); } }"""
    path = shop.build(text, name="a.cpp")
    main = api.profile(path)[0]["main"]
    counts = RunCounts(
        np.array([main.blocks]), np.array([[*map(main.edges.get, main.graph.edges)]])
    )
    (example,) = examples.examples(
        read_module(path, PREDICTORS["learned"].detail), {"main": counts}
    )
    flow = loss.Flow(example, example.shares)
    assert flow.shares() == pytest.approx(example.heats, abs=1e-3)
