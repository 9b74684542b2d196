"""Each kind of profile in and out, against what clang and GCC count in a real run."""

import json
import shutil
import subprocess

import pytest

from edits import CHECK, OLD, Build, records
from hotorder import api
from hotorder.api import HotorderError, Outcome
from hotorder.formats import profdata, sample
from hotorder.formats.profdata import overlap
from hotorder.llvm import tools

STRICT = ["-c", "-Werror", "-mllvm", "-no-pgo-warn-mismatch-comdat-weak=false"]
VALUES = ["-mllvm", "-enable-value-profiling"]
# `clamp` is inlined before counters are placed, but neither in the front end nor with -fno-inline.
TEXT = OLD.replace("/*LOOP*/", "sink = clamp(i); /*LOOP*/").replace(
    "APART void work",
    "static int clamp(int i) { if (i > 800) return sink; return i; }\nAPART void work",
)
EDITED = "\n\n" + TEXT.replace("/*LOOP*/", f"\n{CHECK}").replace("10 == 3", "10 == 3 /* rare */")


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    build = Build(tmp_path_factory.mktemp("kinds") / "new", {"a.c": EDITED}, ["-O2"])
    build.fresh = shutil.copy(build.train(), build.folder / "fresh")
    return build


def refreshed(profile, old, new, kind=None):
    output = new.folder / f"{kind}.out"
    report = api.refresh(profile, old and old.folder, new.folder, output, kind=kind, method="llvm")
    return output, report


def call_targets(path):
    (site,) = records(path)["work"].values[0]
    return {name.rpartition(";")[2]: count for name, count in site.items()}


@pytest.mark.parametrize(
    ("flags", "training"),
    [
        (["-O0", *VALUES], ["-fprofile-instr-generate", "-fcoverage-mapping"]),
        (["-O2", "-fno-inline"], ["-fprofile-generate"]),
        (["-Os", "-flto"], ["-fprofile-generate", "-fno-lto"]),
    ],
)
def test_another_kind_or_level_of_older_sources_gives_the_fresh_profile(
    new, tmp_path, flags, training
):
    old = Build(tmp_path / "old", {"a.c": TEXT}, flags)
    output, _ = refreshed(old.train(*training), old, new, "ir")
    new.clang(f"-fprofile-use={output}", *STRICT)
    assert overlap(output, new.fresh) > 99
    assert call_targets(output) == {"even": 700, "odd": 200}


def test_a_function_that_is_no_longer_inlined_gets_the_runs_of_its_copies(new, tmp_path):
    apart = Build(tmp_path / "apart", {"a.c": EDITED}, ["-O2", "-fno-inline"])
    output, report = refreshed(new.fresh, new, apart)
    assert "clamp" not in records(new.fresh)
    assert records(output)["clamp"] == records(apart.train())["clamp"]
    assert not report.named(Outcome.PREDICTED)


def test_another_target_takes_the_profile(tmp_path):
    text = "volatile int s; int main(void) { for (int i = 0; i < 99; i++) if (i % 9 > s) s = 0; }"
    old = Build(tmp_path / "old", {"a.c": text}, ["-O2"])
    arm = Build(tmp_path / "arm", {"a.c": ""}, ["-O2", "--target=aarch64-linux-gnu"])
    arm.sources[0].write_text(text)
    output, _ = refreshed(profile := old.train(), old, arm)
    arm.clang(f"-fprofile-use={output}", "-emit-llvm", *STRICT)
    assert records(output) == records(profile)


def test_a_front_end_profile_is_written_as_a_run_would(new, tmp_path):
    build = Build(tmp_path / "front", {"a.c": EDITED}, ["-O2", *VALUES])
    output, _ = refreshed(new.fresh, new, build, "frontend")
    build.clang(f"-fprofile-instr-use={output}", *STRICT)
    assert overlap(output, build.train("-fprofile-instr-generate")) > 99
    assert call_targets(output) == {"even": 700, "odd": 200}


def test_a_stale_front_end_profile_stays_one_and_keeps_what_did_not_change(new, tmp_path):
    old = Build(tmp_path / "old", {"a.c": TEXT}, ["-O2"])
    output, report = refreshed(old.train("-fprofile-instr-generate"), old, new)
    assert profdata.read(output) == profdata.read(new.train("-fprofile-instr-generate"))
    assert report.named(Outcome.PROJECTED) == ["work"]


def second_stage(build, first):
    first = shutil.copy(first, build.folder / "first")
    second = build.train(f"-fprofile-use={first}", "-fcs-profile-generate")
    tools.run("llvm-profdata", "merge", first, second, "-o", build.folder / "both")
    return build.folder / "both"


def test_both_stages_of_a_context_sensitive_profile_are_refreshed(new, tmp_path):
    old = Build(tmp_path / "old", {"a.c": TEXT}, ["-O2"])
    output, _ = refreshed(given := second_stage(old, old.train()), old, new)
    new.clang(f"-fprofile-use={output}", *STRICT)
    ours, theirs = (
        profdata.read(path).stages()[1] for path in (output, second_stage(new, new.fresh))
    )
    assert {key: record.counters for key, record in ours.records.items()} == {
        key: record.counters for key, record in theirs.records.items()
    }
    assert profdata.read(refreshed(given, old, new, "ir")[0]) == profdata.read(new.fresh)


def test_samples_are_the_counts_that_they_came_from_to_clang_and_to_us(new):
    samples, _ = refreshed(new.fresh, None, new, "sample")
    text = new.folder / "samples.txt"
    tools.run("llvm-profdata", "merge", "--sample", "--text", samples, "-o", text)
    assert "even:700 odd:200" in text.read_text()
    used = new.clang(f"-fprofile-sample-use={samples}", "-g", "-S", "-emit-llvm", "-o-").stdout
    assert '"function_entry_count", i64 701' in used
    assert sample.overlap(refreshed(text, None, new)[0], samples) == 100
    text.write_bytes(b"\xef\xbb\xbf" + text.read_bytes().replace(b"\n", b"\r\n"))
    output, _ = refreshed(text, None, new, "ir")
    assert overlap(output, new.fresh) > 97
    assert call_targets(output) == {"even": 700, "odd": 200}


def test_lcov_has_the_lines_that_llvm_cov_counts(new):
    def lines(text):
        return dict(line[3:].split(",") for line in text.splitlines() if line.startswith("DA:"))

    ours = lines(refreshed(new.fresh, None, new, "lcov")[0].read_text())
    profile = new.train("-fprofile-instr-generate", "-fcoverage-mapping")
    exported = ["export", "-format=lcov", new.folder / "a.out", "-instr-profile", profile]
    theirs = lines(tools.run("llvm-cov", *exported).stdout)
    numbers = {
        str(number)
        for number, line in enumerate(new.sources[0].read_text().splitlines(), 1)
        if any(word in line for word in ("memcpy", "table[i", "putchar", "printf", "for ("))
    }
    assert len(numbers) == 6
    assert {n: ours[n] for n in numbers} == {n: theirs[n] for n in numbers}


RING = """
struct node { struct node *next; } nodes[8];
volatile int sink;
static inline __attribute__((always_inline)) int length(struct node *first) {
  if (!first) return 0;
  int n = 0;
  struct node *p = first;
  do {
    n++;
    p = p->next;
  } while (p != first);
  return n;
}
int (*kept)(struct node *) = length;
int main(void) {
  for (int i = 0; i < 8; i++) nodes[i].next = &nodes[(i + sink + 1) % 8];
  for (int i = 0; i < 500; i++) sink = length(&nodes[i % 8]);
}
"""


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs GCC")
def test_a_function_that_gcc_inlined_is_entered_as_often_as_it_is_called(tmp_path):
    build = Build(tmp_path / "ring", {"a.c": RING}, ["-O2"])
    fresh = shutil.copy(build.train(), tmp_path / "fresh")
    subprocess.run(["gcc", "-O2", "--coverage", *build.sources], cwd=build.folder, check=True)
    subprocess.run("./a.out", cwd=build.folder, check=True)
    assert overlap(refreshed(build.folder, None, build)[0], fresh) > 99


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs GCC")
@pytest.mark.parametrize("flag", ["-fprofile-generate", "--coverage"])
def test_a_profile_of_gcc_gives_the_fresh_one(new, tmp_path, flag):
    old = Build(tmp_path / "old", {"a.c": TEXT}, ["-O2", "-fipa-pta"])
    database = old.folder / "compile_commands.json"
    database.write_text(database.read_text().replace('"clang"', '"gcc"'))
    subprocess.run(["gcc", *old.flags, flag, *old.sources], cwd=old.folder, check=True)
    subprocess.run("./a.out", cwd=old.folder, capture_output=True, check=True)
    before = sorted(old.folder.iterdir())
    output, _ = refreshed(old.folder, old, new)
    assert overlap(output, new.fresh) > 85  # GCC counts no `select`
    assert records(output)["even"].counters == records(new.fresh)["even"].counters
    assert sorted(old.folder.iterdir()) == before
    old.sources[0].write_text(new.sources[0].read_text())
    with pytest.raises(HotorderError, match=r"fits no file|begin on other lines"):
        refreshed(old.folder, old, new)


def test_our_own_profile_comes_with_its_bitcode_or_its_build(new, tmp_path):
    old = Build(tmp_path / "old", {"a.c": TEXT}, [])
    api.build(old.folder, "O0", module := tmp_path / "old.bc")
    api.save(api.profile(module)[0], profile := tmp_path / "run.json")
    for build in (module, old.folder):
        api.refresh(profile, build, new.folder, output := tmp_path / "out")
        assert overlap(output, new.fresh) > 99
    old.sources[0].write_text("")
    with pytest.raises(HotorderError, match="was edited after"):
        api.refresh(profile, module, new.folder, output)
    api.save(api.predict(module, "llvm"), profile)
    with pytest.raises(HotorderError, match="is a prediction"):
        api.refresh(profile, module, new.folder, output)


@pytest.mark.parametrize(
    ("kind", "flag", "message"),
    [
        ("cs", "-flto=thin", "the linker places"),
        ("sample", "-fpseudo-probe-for-profiling", "pseudo probes"),
        ("gcda", "-O2", "no kind 'gcda'"),
    ],
)
def test_a_kind_that_clang_would_not_match_is_refused(new, tmp_path, kind, flag, message):
    with pytest.raises(HotorderError, match=message):
        refreshed(new.fresh, new, Build(tmp_path / "build", {"a.c": EDITED}, [flag]), kind)


def test_the_clang_that_the_database_names_is_the_one_that_compiles(new, tmp_path):
    """This one has a define of its own, as a cross compiler's script has its target."""
    text = EDITED.replace("/*MAIN*/", "\n#ifdef THEIRS\nif (never) puts(to);\n#endif\n")
    build = Build(tmp_path / "build", {"a.c": text}, ["-O2"])
    script = tmp_path / "their-clang"
    script.write_text(f'#!/bin/sh\nexec "{tools.locate("clang")}" -DTHEIRS "$@"')
    script.chmod(0o755)
    database = build.folder / "compile_commands.json"
    database.write_text(database.read_text().replace('"clang"', json.dumps(str(script))))
    output, _ = refreshed(new.fresh, new, build)
    build.clang("-DTHEIRS", f"-fprofile-use={output}", *STRICT)


def test_line_tables_do_not_decide_the_hash_of_a_build_without_them(tmp_path):
    text = """APART int odd(void) { return sink++ % 3; }
    int main(void) { for (;;) { if (sink > 900) exit(0); do puts(""); while (odd()); } }"""
    build = Build(tmp_path / "build", {"a.c": text}, ["-O2"])
    with_lines = profdata.read(build.train("-fprofile-generate", "-gline-tables-only"))
    profile = build.train()
    if with_lines.records.keys() == profdata.read(profile).records.keys():
        pytest.skip("line tables do not change this hash with this LLVM")
    assert profdata.read(refreshed(profile, None, build)[0]) == profdata.read(profile)


def test_each_program_of_one_build_keeps_its_own_main(tmp_path):
    loop = "int main(void) {\n for (int i = 0; i < %d + never; i++)\n  %s;\n}"
    files = {"a.c": loop % (70, 'puts("")'), "b.c": loop % (30, 'if (i % 3) puts("")')}
    build, raws = Build(tmp_path / "two", files, ["-O2"]), []
    for source in list(build.sources):
        build.sources = [source]
        raws.append(shutil.copy(build.train(), f"{source}.profdata"))
    tools.run("llvm-profdata", "merge", *raws, "-o", both := tmp_path / "both")
    reports = refreshed(both, None, build, "lcov")[0].read_text().split("end_of_record")
    assert "/a.c" in reports[0] and "DA:8,70\n" in reports[0]
    assert "/b.c" in reports[1] and "DA:8,30\n" in reports[1]


def test_an_amalgamation_has_the_text_of_the_files_that_it_names(new, tmp_path):
    old = Build(tmp_path / "old", {"a.c": f'#line 40 "gone.c"\n{TEXT}'}, ["-O2", "-fno-inline"])
    assert overlap(refreshed(old.train(), old, new)[0], new.fresh) > 99


def test_the_samples_of_static_functions_of_one_name_are_not_counted_for_each(tmp_path):
    step = "static APART void step(void) { sink++; }\n"
    loop = "(void) { for (int i = 0; i < 500 + never; i++) step(); %s }"
    files = {
        "a.c": f"{step}void b(void); int main{loop % 'b();'}",
        "b.c": f"{step}void b{loop % ''}",
    }
    build = Build(tmp_path / "two", files, ["-O2"])
    samples = shutil.copy(refreshed(build.train(), None, build, "sample")[0], tmp_path / "samples")
    assert sample.read(refreshed(samples, None, build)[0])["step"].entries == 1000
