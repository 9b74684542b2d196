"""hotorder outside the checkout."""

import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from support import ROOT


def test_the_wheel_runs_the_workflow_in_any_folder(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site packages")
    (folder := tmp_path / "work").mkdir()
    targets = ["all_tables", "stale_overlap", "stale_speed"]
    result = subprocess.run(
        [f"{sys.prefix}/bin/hotorder", "workflow", "-n", *targets, "--config", "suite=tiny"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(site)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    assert f"{site}/hotorder/bundle/profiles/default" in result.stdout
    assert f"{site}/hotorder/bundle/config/releases/yyjson.c" in result.stdout
    assert str(ROOT / "config") not in result.stdout
