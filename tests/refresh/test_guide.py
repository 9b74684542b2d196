"""The documentation's own examples."""

import os
import re
import shutil
import subprocess
import sys

from hotorder import api
from hotorder.llvm import tools
from support import ROOT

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


def test_the_guide_takes_a_cmake_project_from_stale_to_refreshed(shop):
    for name, text in PROJECT.items():
        shop.write(f"app/{name}", text)
    train, refresh, release = examples("refresh.md", "sh")
    script = f"""git init -q . && git add . && git -c user.name=a -c user.email=a@b commit -qm v1
        git tag v1
        {train}
        sed -i 's|/.CHECK./|if (n < 0) return puts("overflow");|' steps.c
        {refresh}
        {release}
        clang -O3 -include stdio.h -fprofile-use=v1.profdata -c steps.c 2>stale-warnings"""
    path = [str(tools.locate("clang").parent), f"{sys.prefix}/bin", os.environ["PATH"]]
    result = subprocess.run(
        ["bash", "-ec", script],
        cwd=shop.folder / "app",
        env=os.environ | {"PATH": os.pathsep.join(path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "1 kept" in result.stdout
    assert "1 projected" in result.stdout
    assert "read 4 of 4 files" in result.stderr
    assert "mismatch" not in result.stderr
    assert "hash mismatch" in (shop.folder / "app/stale-warnings").read_text()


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
