"""The documentation's own examples."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from hotorder import api
from hotorder.experiment.studies.timer_samples import find_bolt
from hotorder.formats.profdata import overlap
from hotorder.llvm import tools
from support import ROOT, can_record, has_bolt

PROJECT = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.22)
project(app C CXX)
add_executable(app main.cpp steps.c)
target_precompile_headers(app PRIVATE <stdio.h>)
""",
    "main.cpp": """extern "C" int steps(long);
int main() { int most = 0; for (long n = 1; n < 3000; n++) most += steps(n); printf("%d", most); }
""",
    "steps.c": """int steps(long n) {
  int count = 0;
  for (; n != 1; count++) {
    /*CHECK*/
    n = n % 2 ? 3 * n + 1 : n / 2;
  }
  return count;
}
""",
}


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text())


EDIT = """sed -i 's|/.CHECK./|if (n < 0) return puts("overflow");|' steps.c"""
COMMIT = "git init -q . && git add . && git -c user.name=a -c user.email=a@b commit -qm v1"


def followed(shop, *steps, **environment):
    """Run the steps of a guide in the project's folder."""
    for name, text in PROJECT.items():
        shop.write(f"app/{name}", text)
    path = [str(tools.locate("clang").parent), f"{sys.prefix}/bin", os.environ["PATH"]]
    result = subprocess.run(
        ["bash", "-ec", "\n".join(steps)],
        cwd=shop.folder / "app",
        env=os.environ | environment | {"PATH": os.pathsep.join(path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result


def test_the_guide_takes_a_snapshot_to_a_later_build(shop):
    take, use, look = examples("snapshots.md", "sh")
    result = followed(shop, COMMIT, take, "rm -r train app.profraw", EDIT, use, look)
    assert "1 projected" in result.stdout
    assert "n = n % 2 ? 3 * n + 1 : n / 2;" in result.stdout
    assert "mismatch" not in result.stderr


@pytest.mark.skipif(not shutil.which("g++"), reason="needs GCC")
@pytest.mark.slow
def test_the_guides_give_the_profile_of_a_fresh_run(shop):
    """Under `.ci/other-llvm` the upgrade is from the environment's clang to that release."""
    fresh = """export CC=clang CXX=clang++
        CFLAGS=-fprofile-generate CXXFLAGS=-fprofile-generate cmake -B fresh
        cmake --build fresh && LLVM_PROFILE_FILE=fresh.profraw fresh/app"""
    compilers = {"OLD": f"{sys.prefix}/bin", "NEW": str(tools.locate("clang").parent)}
    followed(shop, *examples("conversions.md", "sh"), fresh, **compilers)
    for name in ("upgraded", "from-gcc", "from-coverage"):
        profiles = shop.folder / f"app/{name}.profdata", shop.folder / "app/fresh.profraw"
        assert overlap(*profiles) > 90, name


def test_the_guide_takes_a_cmake_project_from_stale_to_refreshed(shop):
    train, refresh, release = examples("refresh.md", "sh")
    stale = "clang -O3 -include stdio.h -fprofile-use=v1.profdata -c steps.c 2>stale-warnings"
    result = followed(shop, COMMIT, "git tag v1", train, EDIT, refresh, release, stale)
    assert "1 kept" in result.stdout
    assert "1 projected" in result.stdout
    assert "read 4 of 4 files" in result.stderr
    assert "mismatch" not in result.stderr
    assert "hash mismatch" in (shop.folder / "app/stale-warnings").read_text()


@pytest.mark.skipif(not (can_record() and has_bolt()), reason="needs perf and BOLT")
@pytest.mark.slow
def test_the_guide_takes_timer_samples_to_clang_and_to_bolt(shop):
    longer = "sed -i s/3000/2000000/ main.cpp"
    steps = longer, f"PATH={find_bolt(None).parent}:$PATH", *examples("perf.md", "sh")
    result = followed(shop, *steps, "test $(./app.bolted) = $(release/app)")
    assert result.stdout.count("samples: ") == 3
    assert "mismatch" not in result.stderr
    assert "1 steps " in (shop.folder / "app/release.fdata").read_text()


def test_the_example_of_the_api_runs(tmp_path):
    shutil.copy(ROOT / "config/suites/tiny/sort.c", tmp_path)
    command = [sys.executable, "-c", *examples("api.md", "python")]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert 0 < float(printed.stdout.splitlines()[-2]) <= 100
    assert (tmp_path / "annotated.bc").exists()


def test_the_example_of_a_profile_file_loads(shop):
    profile = api.load(shop.write("p.json", *examples("profiles.md", "json")))["count"]
    assert profile.blocks == [2, 20, 2]
    assert profile.is_conserved()
