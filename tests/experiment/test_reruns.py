"""What a run does again after a change, or after a fault of the machine."""

import os
import resource
import shutil

import pytest

from hotorder.core.errors import HotorderError
from hotorder.experiment import dependencies
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.stages.build import build_levels
from hotorder.experiment.stages.profile import profile_levels
from hotorder.llvm import build
from support import snakemake

MANIFEST = "programs: {p: {sources: [src/p.c], cflags: -Iinc, runs: [{}]}}"
LOOP = "int main(void) { for (volatile int i = 0; i < TRIPS; i++); }"
COUNTS = "results/mine/work/counts/levels/p"


def test_an_edited_header_rebuilds_once(shop):
    shop.write("mine.yaml", MANIFEST)
    shop.write("src/p.c", f"#include <trips.h>\n{LOOP}")
    for trips in (7, 11):
        shop.write("inc/trips.h", f"#define TRIPS {trips}")
        snakemake(shop.folder, COUNTS, "--config", "suite=mine.yaml")
        assert trips in Counts.load(shop.folder / COUNTS).counters("O0")
    assert "Nothing to be done" in snakemake(shop.folder, COUNTS, "-C", "suite=mine.yaml").stdout


@pytest.fixture
def built(shop):
    """Builds `p` from a source text. Returns the list of what it read, and its failures."""

    def run(source):
        shop.write("src/p.c", source)
        listing, folder = shop.folder / "listing.json", shop.folder / "builds"
        build_levels(str(shop.write("mine.yaml", MANIFEST)), "p", str(listing), "first", folder)
        return listing, Builds.load(folder).failures

    return run


@pytest.mark.parametrize(
    ("source", "header", "before", "changed"),
    [
        ('#include "../a b/#1.tbl"', "a b/#1.tbl", "", True),
        ('#define NAME "../x.h"\n#ifdef __OPTIMIZE__\n#include NAME\n#endif', "x.h", "", True),
        ("#include <broken.h>", "inc/broken.h", "#error", True),
        ("#include <absent.h>", "inc/absent.h", None, True),
        ("", "inc/unused.h", "", False),
    ],
)
def test_any_file_that_clang_read_or_missed_counts(
    shop, built, monkeypatch, source, header, before, changed
):
    monkeypatch.setattr("hotorder.experiment.stages.build._stored", lambda *_: "")
    if before is not None:
        shop.write(header, before)
    listing, _ = built(source)
    shop.write(header, "// edited")
    assert (dependencies.generation(listing) != "first") == changed


@pytest.mark.slow
def test_a_write_that_fails_once_fails_that_run_alone(shop):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000,) * 2)

    shop.write("mine.yaml", MANIFEST)
    shop.write("src/p.c", f"char large[3000000] = {{1}};\n#define TRIPS 7\n{LOOP}")
    arguments = [COUNTS, "--config", "suite=mine.yaml"]
    failed = snakemake(shop.folder, *arguments, check=False, preexec_fn=limit)
    assert failed.returncode
    assert "hotorder: " in failed.stdout and "File " in failed.stdout
    snakemake(shop.folder, *arguments)
    assert Counts.load(shop.folder / COUNTS).inputs == [1]


def fill_the_disk(monkeypatch):
    def no_space(*_):
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(os, "posix_fallocate", no_space)


@pytest.mark.parametrize("message", ["unable to execute command: Killed", "exit status 1"])
def test_a_tool_that_the_machine_stopped_does_not_exclude(built, monkeypatch, message):
    def fail(*_):
        raise HotorderError(f"clang failed: {message}")

    monkeypatch.setattr(build, "link", fail)
    if "Killed" not in message:
        assert built("")[1] == {"O0": f"clang failed: {message}"}
        fill_the_disk(monkeypatch)
    with pytest.raises(OSError, match=r"Killed|No space left"):
        built("")


def test_a_run_on_a_full_disk_leaves_no_input_out(shop, built, monkeypatch):
    built("int main(void) { return 1; }")
    fill_the_disk(monkeypatch)
    limits, folder = {"seconds": 60, "megabytes": 500}, shop.folder
    with pytest.raises(OSError, match="No space left"):
        profile_levels(str(folder / "mine.yaml"), "p", folder / "builds", limits, folder / "counts")


@pytest.mark.slow
def test_an_edit_reruns_what_loads_it_by_name_and_nothing_else(tree):
    """No job is run. Snakemake reruns one whose params change, so those are compared."""
    model = shutil.copy(tree / "scripts/hotorder/predict/learned/model.ubj", tree / "mine.ubj")
    with (tree / "Snakefile").open("a") as snakefile:
        snakefile.write(PRINT_PARAMS)

    def params():
        config = ["--config", "suite=tiny", "learned_model=mine.ubj"]
        lines = snakemake(tree, "--list-target-rules", *config, root=tree).stdout.splitlines()
        return {line for line in lines if line.startswith("job ")}

    before = params()
    hashes = {"hash", "histogram", "provenance"}
    models = {"learned", "release_refresh", "release_builds"}
    for path, expected in [
        (tree / "scripts/hotorder/predict/llvm.py", {"llvm", *hashes}),
        (tree / "scripts/hotorder/flow/propagate.py", {"llvm", "wu-larus", *hashes, *models}),
        (tree / "scripts/hotorder/match/hash.py", {"hash", "release_refresh"}),
        (model, models),
    ]:
        with path.open("ab") as file:
            file.write(b"\n")
        after = params()
        assert {line.split()[1] for line in before - after} == expected
        before = after


PRINT_PARAMS = """
from snakemake.iocontainers import Wildcards

def show(label, rule, **more):
    wildcards = Wildcards(fromdict=dict(suite="tiny", program="sort", pair="yyjson", **more))
    values = [value(wildcards) if callable(value) else value for value in rule.rule.params]
    print("job", label, values)

for name in ("llvm", "wu-larus", "random", "hash", "histogram", "provenance"):
    show(name, getattr(rules, "estimate_" + name.replace("-", "_")))
show("learned", rules.estimate_learned)
for name in ("build_levels", "profile_levels", "release_refresh", "release_builds"):
    show(name, getattr(rules, name))
"""
