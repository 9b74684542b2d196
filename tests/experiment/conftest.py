import shutil

import pytest

from support import ROOT, snakemake


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    """The folder of a whole run on the tiny suite, with its output in `log`. Only ever read."""
    folder = tmp_path_factory.mktemp("whole")
    targets = ["all_tables", "figure_per_pass", "notebooks"]
    run = snakemake(folder, *targets, "--config", "suite=tiny", env={"PYTHONHASHSEED": "1"})
    (folder / "log").write_text(run.stdout)
    return folder


@pytest.fixture
def finished(whole, tmp_path):
    """A copy of that run to work in."""
    return shutil.copytree(whole, tmp_path / "finished")


@pytest.fixture
def tree(tmp_path):
    """A copy of the project that a test may edit."""
    for name in ("scripts", "workflow", "config", "profiles", "notebooks"):
        shutil.copytree(ROOT / name, tmp_path / "tree" / name)
    for name in ("Snakefile", "environment.yml"):
        shutil.copy2(ROOT / name, tmp_path / "tree")
    return tmp_path / "tree"
