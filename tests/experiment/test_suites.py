"""Suites that go wrong, have odd names, or are laid out as cBench is."""

import csv
import json
import re

import pytest
import yaml

from hotorder.core.errors import HotorderError
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.csv_files import read_csv
from hotorder.experiment.runs import run_once
from hotorder.experiment.stages.build import build_levels
from hotorder.experiment.stages.profile import profile_levels
from hotorder.experiment.stages.profile_training import profile_training
from hotorder.experiment.suites import open_suite
from hotorder.llvm.execute import Limits
from support import Workshop, snakemake

FEW = ["heuristics=[hash-artifact]", "passes=[simplifycfg]"]
ODD = "=1+1 <2>_50% & $x|'y\""
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "unistd"))
BODIES = {
    "broken": "return undeclared;",
    "hangs": "if (argc > 1) for (volatile int i = 0;;) i++;",
    "aborts": "abort();",
    "differs": '\n#ifdef __OPTIMIZE__\n puts("optimized");\n#endif\n',
    "varies": "for (volatile int i = getpid() % 1000; i;) i--;",
    ODD: "for (int i = 0; i < 9; i++) if (i % 3) puts(argv[0]);",
}


def write_manifest(folder, names):
    shop, programs = Workshop(folder), {}
    for number, name in enumerate(names):
        shop.write(
            f"a b/{number}.c", f"{HEADERS} int main(int argc, char **argv) {{{BODIES[name]}}}"
        )
        runs = [{"args": "forever"}, {}] if name == "hangs" else [{}]
        programs[name] = {"sources": [f"a b/{number}.c"], "runs": runs}
    shop.write("my_suite 1%.yaml", yaml.safe_dump({"programs": programs}))
    return "suite=my_suite 1%.yaml"


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("troubled")
    suite = write_manifest(folder, ["broken", "hangs", ODD])
    table = "results/my_suite 1%/tables/rq7.csv"
    snakemake(folder, table, "--config", suite, *FEW, "limits={seconds: 1}")
    return folder / "results/my_suite 1%"


@pytest.mark.parametrize(
    ("program", "status", "inputs", "reason"),
    [
        ("broken", "excluded", 0, "does not build at O0: .*undeclared identifier 'undeclared'"),
        ("hangs", "ok", 1, "input 1: the run timed out"),
        (ODD, "ok", 1, "$"),
    ],
)
def test_what_goes_wrong_is_listed_and_the_rest_goes_on(troubled, program, status, inputs, reason):
    row = read_csv(troubled / "programs.csv").set_index("program").loc[program]
    assert (row["status"], row["inputs"]) == (status, inputs)
    assert re.match(reason, row["reason"])
    assert (program in set(read_csv(troubled / "sums.csv")["program"])) == (status == "ok")


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("aborts", "input 1: the run was killed: Aborted"),
        ("differs", "input 1: the output (standard output) differs from O0"),
        ("varies", "input 1: the counts differ between two runs"),
    ],
)
def test_an_input_whose_counts_cannot_be_trusted_is_left_out(tmp_path, program, reason):
    suite = write_manifest(tmp_path, [program]).removeprefix("suite=")
    counts = built_and_run(tmp_path, tmp_path / suite, program)
    assert not counts.inputs and counts.notes[0].startswith(reason)


def test_odd_names_stay_text(troubled):
    for name in ("programs", "timing", "sizes", "sums", "tables/rq7"):
        with (troubled / f"{name}.csv").open() as file:
            assert f"'{ODD}" in [row["program"] for row in csv.DictReader(file)]
    markdown, latex = ((troubled / f"tables/rq7.{form}").read_text() for form in ("md", "tex"))
    assert r"| =1+1 \<2\>\_50% \& \$x\|'y" in markdown
    assert r"=1+1 \textless{}2\textgreater{}\_50\% \& \$x\textbar{}'y" in latex
    assert r"(suite: my\_suite 1\%)" in latex


def test_with_no_program_left_each_run_fails_and_says_why(tmp_path):
    suite = write_manifest(tmp_path, ["broken"])
    for target in ("all_tables", "cfg_changes"):
        failed = snakemake(tmp_path, target, "--config", suite, *FEW, check=False)
        assert failed.returncode
        assert re.search("is excluded:\n  broken: .*identifier 'undeclared'", failed.stdout)
        assert "hotorder: done" not in failed.stdout


MAKEFILE = "all:\n\t$(ZCC) $(CCC_OPTS) -c *.c\n\t$(LDCC) *.o -lm\n"
WRAPPER = """#include <stdio.h>
main(argc, argv) char **argv; {
  int repeats, i;
  fscanf(fopen("_finfo_dataset", "r"), "%d", &repeats);
  for (i = 0; i < repeats; i++) work(i, argv[1]);
  return 0;
}"""
LINEAR = """#include <stdio.h>
work(round, name) char *name; {
  FILE *in = fopen(name, "r"), *out = fopen("result.txt", "w");
  int c;
  while ((c = getc(in)) != EOF) if (c != ' ') putc(c, out);
  fclose(in), fclose(out);
}"""
QUADRATIC = "work(round, name) char *name; { volatile int i; for (i = 0; i < round; i++); }"
DATASETS = [
    "3",
    *("=====", "1", "../../data/1.txt > ftmp_out", "40"),
    *("=====", "2", "../../data/absent.txt", "40"),
    *("=====", "3", "../../data/3.txt < ../../data/1.txt", "2"),
]


def snapshot(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in folder.rglob("*")}


@pytest.fixture(scope="module")
def cbench(tmp_path_factory):
    """A copy, its results, and what it was before. One program is named as one of the thesis's."""
    shop = Workshop(tmp_path_factory.mktemp("cbench") / "my copy")
    shop.write("data/1.txt", "a b c")
    shop.write("data/3.txt", "a longer text")
    clean, untidy = "\n".join(DATASETS), "\ufeff" + " \r\n".join(DATASETS)
    for name, source, code, datasets in [
        ("security_sha", "linear.c", LINEAR, clean),
        ("twin", "linear.c", LINEAR, untidy),
        ("quadratic", "quadratic.c", QUADRATIC, clean),
    ]:
        files = {"Makefile": MAKEFILE, "loop-wrap.c": WRAPPER, "_ccc_info_datasets": datasets}
        for file, text in (files | {source: code}).items():
            shop.write(f"{name}/src/{file}", text)
    before = snapshot(shop.folder)
    tables = [f"results/cbench/tables/{name}.csv" for name in ("rq2", "claims")]
    snakemake(shop.folder.parent, *tables, "--config", "cbench=my copy", "shares=3", *FEW)
    return shop.folder, shop.folder.parent / "results/cbench", before


def test_the_copy_is_never_written_to(cbench):
    copy, _, before = cbench
    assert snapshot(copy) == before


def test_a_missing_data_file_is_listed_and_left_out(cbench):
    programs = read_csv(cbench[1] / "programs.csv").drop(columns="program").drop_duplicates()
    assert programs.to_numpy().tolist() == [["ok", "input 2: absent.txt is missing", 2]]


@pytest.mark.parametrize(("program", "in_full"), [("security_sha", False), ("quadratic", True)])
def test_counts_are_those_of_a_run_with_the_listed_repeats(cbench, program, in_full):
    copy, results, _ = cbench
    builds = Builds.load(results / "work/builds/levels" / program)
    counts = Counts.load(results / "work/counts/levels" / program)
    first, _, third = open_suite(copy).runs(program)
    for level in ("O0", "O3"):
        for run, repeat, found in zip((first, third), (40, 2), counts.counters(level), strict=True):
            full = run_once(builds, level, run, Limits(60, 500), repeat)
            assert found.tolist() == full.counters.tolist()
    assert (
        "40 repeats" in (results / f"logs/profile_share/{program}/0.log").read_text()
    ) == in_full


def test_shares_of_the_passes_add_up_to_the_counts_of_one_job(cbench, tmp_path):
    copy, results, _ = cbench
    (builds,) = results.glob("work/builds/passes-*/quadratic")
    levels, limits = results / "work/counts/levels/quadratic", {"seconds": 60, "megabytes": 500}
    profile_training(str(copy), "quadratic", builds, levels, limits, tmp_path)
    alone = Counts.load(tmp_path)
    joined = Counts.load(results / "work/counts" / builds.parent.name / "quadratic")
    shares = [Counts.load(each).digests for each in results.glob("work/pass_shares/*/quadratic/*")]
    assert sorted(name for share in shares for name in share) == sorted(alone.digests)
    assert len(shares) == 2 and all(shares) and joined.digests == alone.digests
    assert all((joined.counters(name) == alone.counters(name)).all() for name in alone.digests)


def test_twins_are_built_once_and_are_one_family(cbench):
    _, results, _ = cbench
    assert {p.name for p in results.glob("work/builds/levels/*")} == {"security_sha", "quadratic"}
    sums = read_csv(results / "sums.csv").set_index("program")
    assert sums.loc["twin"].to_numpy().tolist() == sums.loc["security_sha"].to_numpy().tolist()
    assert sums["family"].nunique() == 2


def test_published_values_stand_beside_the_thesiss_programs_alone(cbench):
    _, results, _ = cbench
    table = read_csv(results / "tables/rq2.csv").dropna(subset="O3 published")
    assert table[["programs", "metric", "O3 published"]].to_numpy().tolist() == [
        ["thesis17", "thesis", value] for value in (63.95, 81.57, 89.55, 91.19)
    ]
    assert "(63.95)" in (results / "tables/rq2.md").read_text()
    claims = read_csv(results / "tables/claims.csv")
    assert set(claims["verdict"]) == {"not judged"}
    assert claims["remark"].str.contains("1 of the thesis's 17").any()


def built_and_run(folder, suite, program):
    limits = {"seconds": 10, "megabytes": 500}
    build_levels(str(suite), program, str(folder / "listing.json"), "", folder / "builds")
    profile_levels(str(suite), program, folder / "builds", limits, folder / "counts")
    return Counts.load(folder / "counts")


WAITS_FOR_THE_CLOCK = """#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
work(round, name) char *name; {
  struct timeval start, now;
  struct tms spent;
  volatile long i, second = time(0), ticks = times(&spent), used = clock();
  gettimeofday(&start, 0);
  do gettimeofday(&now, 0); while (now.tv_usec == start.tv_usec);
  while (time(0) == second || times(&spent) == ticks || clock() == used);
  for (i = now.tv_usec % 9973; i; i--);
  NEEDS;
}"""


@pytest.mark.parametrize(("needs", "inputs"), [("", [1]), ("play()", [])])
def test_what_cannot_be_had_is_left_out_if_the_program_links_without_it(shop, needs, inputs):
    for name, text in {
        "Makefile": MAKEFILE.replace("-lm", "-lm -lgone"),
        "loop-wrap.c": WRAPPER,
        "work.c": WAITS_FOR_THE_CLOCK.replace("NEEDS", needs),
        "sound.c": "#include <gone.h>\nplay() {}",
        "_ccc_info_datasets": "1\n=====\n1\nx\n1",
    }.items():
        shop.write(f"copy/p/src/{name}", text)
    counts = built_and_run(shop.folder, shop.folder / "copy", "p")
    file, library, *more = counts.notes
    assert counts.inputs == inputs
    assert re.fullmatch("left out sound.c: .*'gone.h' file not found", file)
    assert library == "left out -lgone: there is no such library"
    assert ["undefined reference to `play'" in note for note in more] == [True] * bool(needs)


@pytest.fixture
def project(shop):
    """Two programs in one database, with C and C++ and flags for each file."""
    files = {
        "src/a.c": ("cc -DTRIPS=7", "void a(void) { for (volatile int i = 0; i < TRIPS; i++); }"),
        "src/b.cc": (
            "c++ -O2 -DTRIPS=11",
            'extern "C" void a(); int main() { for (volatile int i = 0; i < TRIPS; i++); a(); }',
        ),
        "tests/t.cc": ("c++", "int main() {}"),
    }
    entries = [
        {"directory": str(shop.folder), "file": name, "command": f"{line} -c {name} -o {name}.o"}
        for name, (line, text) in files.items()
        if shop.write(name, text)
    ]
    shop.write("build/compile_commands.json", json.dumps(entries))
    return lambda keys: shop.write("s.yaml", f"programs: {{p: {{{keys}, runs: [{{}}]}}}}")


@pytest.mark.parametrize("choice", ["sources: [src/*]", "exclude: [tests/*.cc]"])
def test_a_program_comes_from_a_compilation_database(shop, project, choice):
    suite = project(f"compile_commands: build, {choice}")
    assert {7, 11} <= set(built_and_run(shop.folder, suite, "p").counters("O0")[0])
    before, database = (
        open_suite(suite).build_stamp("p"),
        shop.folder / "build/compile_commands.json",
    )
    database.write_text(database.read_text().replace("=7", "=8"))
    assert open_suite(suite).build_stamp("p") != before


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("compile_commands: src", "No such file.*CMAKE_EXPORT_COMPILE_COMMANDS"),
        ("compile_commands: build, sources: [scr/*]", r"compiles no file of scr/\*"),
        ("compile_commands: build, exclude: ['**']", "every file of .* is excluded"),
        ("cflags: -DX", "'sources' is a required property"),
    ],
)
def test_a_fault_in_naming_a_database_is_named(project, keys, message):
    with pytest.raises(HotorderError, match=message):
        open_suite(project(keys))
