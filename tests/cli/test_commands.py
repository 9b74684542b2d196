import json
import os
import subprocess
import sys

import pytest

from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS
from support import ROOT

ECHO = """#include <stdio.h>
int main(int argc, char **argv) {
  for (int c; (c = getchar()) != EOF;) putchar(c);
  for (int i = 1; i < argc; i++) puts(argv[i]);
  return STATUS;
}"""


def hotorder(folder, *words, env=None, **options):
    command = [f"{sys.prefix}/bin/hotorder", *map(str, words)]
    environment = os.environ | (env or {})
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, **options
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space $(x)")
    for level in "03":
        hotorder(
            folder,
            "build",
            "-O",
            level,
            "-o",
            f"{level}.bc",
            ROOT / "config/suites/tiny/sort.c",
            check=True,
        )
        hotorder(folder, "profile", f"{level}.bc", "-o", f"{level}.json", "--", 300, 1, check=True)
    (folder / "broken.c").write_text("int main(void) { return x; }")
    (folder / "lonely.c").write_text("void gone(void); int main(void) { gone(); }")
    (folder / "invalid.ll").write_text("define void @f() {\na: br label %a\n}")
    (folder / "cut.bc").write_bytes((folder / "0.bc").read_bytes()[:1000])
    (folder / "empty").touch()
    hotorder(folder, "build", "-O0", "-o", "lonely.bc", "lonely.c", check=True)
    return folder


def scores(folder, truth, estimate):
    lines = hotorder(folder, "score", truth, estimate, check=True).stdout.splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def test_a_profile_scores_100_against_itself(built):
    found = scores(built, "3.json", "3.json")
    assert found == {
        "thesis": 100,
        "ties_free": 100,
        "distinct": 100,
        "overlap": 100,
        "far_off": 0,
        "functions": 2,
    }


@pytest.mark.parametrize("method", [*PREDICTORS, *PROJECTORS])
def test_every_heuristic_gives_the_same_bytes_under_any_hash_seed(built, method):
    command = ["predict", "3.bc"] if method in PREDICTORS else ["project", "0.bc", "0.json", "3.bc"]
    for seed in "12":
        hotorder(
            built,
            *command,
            "--method",
            method,
            "-o",
            f"seed{seed}",
            env={"PYTHONHASHSEED": seed},
            check=True,
        )
    assert (built / "seed1").read_bytes() == (built / "seed2").read_bytes()
    assert scores(built, "3.json", "seed1")["functions"] == 2


def test_streams_arguments_and_status_pass_through(shop):
    source = shop.write("a; b $(c).c", ECHO)
    hotorder(
        shop.folder,
        "build",
        "-O",
        "3-full",
        "--cflags",
        "-DSTATUS=3",
        "-o",
        "x y.bc",
        source,
        check=True,
    )
    words = ["profile", "x y.bc", "-o", "p.json", "--ldflags", "-lm", "--", "-o", "$HOME *", "--"]
    result = hotorder(shop.folder, *words, input="in\n")
    assert (result.stdout, result.returncode) == ("in\n-o\n$HOME *\n--\n", 3)
    assert (
        json.loads((shop.folder / "p.json").read_text())["functions"]["main"]["blocks"]["bb"] == 1
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("build -O 0 broken.c -o out", "undeclared identifier 'x'"),
        ("build -O 0 absent.c -o out", "absent.c"),
        ("build -O 4 broken.c -o out", "invalid choice"),
        ("build -O 0 lonely.c -o lonely.c", "would overwrite the input lonely.c"),
        ("profile lonely.bc -o out", "undefined reference to `gone'"),
        ("predict absent.bc -o out", "absent.bc: No such file"),
        ("predict broken.c -o out", "broken.c is not IR"),
        ("predict cut.bc -o out", "cut.bc is not IR"),
        ("predict invalid.ll -o out", "invalid IR"),
        ("predict empty -o out", "empty is empty"),
        ("predict 0.bc -o .", "is a folder"),
        ("project 0.bc 3.json 3.bc -o out", "not that of 0.bc: the blocks or edges of 'quicksort'"),
        ("project 0.bc 0.bc 3.bc -o out", "0.bc is not a hotorder profile"),
        ("score 0.json 3.json", "'quicksort' differ"),
    ],
)
def test_bad_input_gets_one_line(built, line, message):
    result = hotorder(built, *line.split())
    assert result.returncode != 0
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not (built / "out").exists()


def test_a_missing_llvm_is_named(built):
    result = hotorder(built, "predict", "0.bc", "-o", "out", env={"PATH": "/nowhere"})
    assert "found no llvm-config on PATH; install LLVM 18" in result.stderr
