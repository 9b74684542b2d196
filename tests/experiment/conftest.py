import fcntl
import shutil

import pytest

from support import ROOT, snakemake


@pytest.fixture(scope="session")
def whole(tmp_path_factory, worker_id):
    """The folder of a whole run on the tiny suite, with its output in `log`. Only ever read.

    The first worker that needs it makes it for all.
    """
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "whole"
    folder.mkdir(exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "log").exists():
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
