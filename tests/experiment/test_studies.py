import pandas as pd
import pytest

from hotorder import api
from hotorder.experiment.studies import scaling
from hotorder.llvm.read import read_module
from support import snakemake


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    targets = ["against_llvm", "along_pipeline", "cfg_changes"]
    snakemake(folder, *targets, "--config", "suite=tiny", "programs=[life]")
    return folder / "results/tiny"


@pytest.mark.slow
def test_llvm_carries_the_profile_that_it_was_given(results):
    table = pd.read_csv(results / "tables/against_llvm.csv").set_index("heuristic")["distinct"]
    assert table["perfect"] == 100
    assert min(table["carried"], table["provenance+carried"]) > max(table["histogram"], 85)


@pytest.mark.slow
def test_the_walk_starts_exact_and_its_damage_adds_up_to_the_loss_at_the_end(results):
    rows = pd.read_parquet(results / "rows/walk/life.parquet").astype({"target": str})
    rows["step"] = rows["target"].str.split().str[0].astype(int)
    accuracy = rows.pivot_table("distinct", "step", "heuristic", observed=True)
    assert accuracy.loc[0, "provenance, directly"] == 100
    damage = pd.read_csv(results / "tables/along_pipeline.csv")["carried"].sum()
    assert damage == pytest.approx(
        accuracy["carried"].iloc[0] - accuracy["carried"].iloc[-1], abs=0.2
    )


@pytest.mark.slow
def test_only_passes_that_may_change_the_cfg_do(results):
    changed = pd.read_csv(results / "tables/cfg_changes.csv").set_index("pass")["graphs changed"]
    assert changed["simplifycfg"] and changed["loop-rotate"]
    assert not changed[["instcombine", "reassociate", "early-cse", "bdce"]].any()
    assert (results / "figures/cfg_changes.png").stat().st_size


@pytest.mark.parametrize(("functions", "blocks"), [(1, 300), (5, 60)])
def test_a_benchmark_program_has_the_size_that_was_asked_for(shop, functions, blocks):
    module = shop.build(scaling.generated(functions, blocks))
    sizes = [len(f) for name, f in read_module(module).items() if name.startswith("f")]
    assert sizes == [pytest.approx(blocks, rel=0.1)] * functions
    assert api.profile(module)[1] == 0
