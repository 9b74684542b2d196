"""hotorder outside the checkout."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hotorder.experiment.record import code_checksum
from support import ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site packages")
    return folder / "site packages"


def workflow(site, folder, *arguments):
    return subprocess.run(
        [f"{sys.prefix}/bin/hotorder", "workflow", "-n", *arguments, "--config", "suite=tiny"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(site)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_the_wheel_runs_the_workflow_in_any_folder(site, tmp_path):
    result = workflow(site, tmp_path, "all_tables", "stale_overlap", "stale_speed")
    assert result.returncode == 0, result.stdout
    assert f"{site}/hotorder/bundle/profiles/default" in result.stdout
    assert f"{site}/hotorder/bundle/config/releases/yyjson.c" in result.stdout
    assert str(ROOT / "config") not in result.stdout


def test_the_wheel_has_the_slurm_profile_and_no_other_passes_for_it(site, tmp_path):
    found = workflow(site, tmp_path, "--workflow-profile", "profiles/slurm")
    assert found.returncode == 0, found.stdout
    assert f"{site}/hotorder/bundle/profiles/slurm" in found.stdout
    misspelt = workflow(site, tmp_path, "--workflow-profile=slrum")
    assert misspelt.returncode
    assert "no workflow profile slrum" in misspelt.stdout


def test_the_wheel_records_the_same_checksum_as_the_checkout(site):
    ask = "from hotorder.experiment import record; print(record.PACKAGE, record.code_checksum())"
    environment = {**os.environ, "PYTHONPATH": str(site)}
    answer = subprocess.check_output([sys.executable, "-c", ask], env=environment, text=True)
    assert answer == f"{site}/hotorder {code_checksum()}\n"


def test_each_import_is_a_declared_dependency():
    sources = ["Snakefile", "scripts/**/*.py", "workflow/**/*.py", "workflow/**/*.smk"]
    texts = [path.read_text() for pattern in sources for path in ROOT.glob(pattern)]
    for notebook in ROOT.glob("notebooks/*.ipynb"):
        texts += ["".join(cell["source"]) for cell in json.loads(notebook.read_text())["cells"]]
    statement = re.compile(r"(?m)^ *(?:from (\w+)\S* import |import (\w+)\S*(?: as \w+)?$)")
    imported = {a or b for text in texts for a, b in statement.findall(text)}
    imported -= {"hotorder", "snakemake_logger_plugin_hotorder", *sys.stdlib_module_names}
    loaded_by_name = {"ipykernel", "tabulate", "snakemake_executor_plugin_slurm"}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    owners = packages_distributions()
    assert {"numpy", "graphviz", "snakemake"} <= imported
    for module in imported | loaded_by_name:
        assert declared & set(map(canonicalize_name, owners[module])), module
