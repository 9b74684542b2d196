"""The files that users write: the configuration and manifests."""

import pytest
import yaml

from hotorder.core.errors import HotorderError
from hotorder.experiment.settings import Settings
from hotorder.experiment.suites import open_suite
from hotorder.experiment.yaml_files import read_yaml
from support import ROOT, snakemake

DEFAULTS = read_yaml(ROOT / "config/config.yaml")
MANIFEST = """\
programs:
  café:
    sources: [main.c]
    cflags: -DWORD=1
    runs:
      - args: -v "two words" < {input}
        inputs:
          - in.txt
        status: 3
"""


def untidy(text):
    return ("\ufeff" + text.replace("\n", "  \r\n")).encode()


def test_an_untidy_manifest_reads_as_a_clean_one(shop):
    clean, other = shop.write("clean.yaml", MANIFEST), shop.folder / "untidy.yaml"
    other.write_bytes(untidy(MANIFEST.replace("-v ", "-v\N{NBSP}")))
    (run,) = open_suite(other).runs("café")
    assert (run.args, run.stdin, run.status) == (["-v", "two words"], "in.txt", 3)
    assert [run] == open_suite(clean).runs("café")
    assert open_suite(other).build_stamp("café") == open_suite(clean).build_stamp("café")


def test_an_untidy_config_file_reads_as_a_clean_one(tmp_path):
    text = "suite: tiny\nprograms:\n  - life\nlimits:\n  seconds: 5\n"
    (tmp_path / "mine.yaml").write_bytes(untidy(text))
    plan = snakemake(tmp_path, "--dry-run", "--configfile", "mine.yaml").stdout
    assert "results/tiny/work/counts/levels/life" in plan
    assert "levels/sort" not in plan


def test_a_misspelt_key_stops_the_run_with_one_line(tmp_path):
    failed = snakemake(tmp_path, "--config", "limits={secnds: 5}", check=False)
    assert failed.returncode
    assert failed.stdout.splitlines()[-1].startswith("hotorder: config: limits: ")
    assert "'secnds'" in failed.stdout
    assert "Traceback" not in failed.stdout


def test_an_environment_for_each_job_is_refused_by_name(tmp_path):
    failed = snakemake(tmp_path, "--dry-run", "--sdm", "conda", check=False)
    assert failed.returncode
    assert failed.stdout.splitlines()[-1].startswith("hotorder: leave out `--sdm conda`")


def test_values_that_look_like_numbers_reach_the_program_as_written(shop):
    text = "programs: {2048: {sources: [a.c], runs: [args: 010, args: [1.10, 1:30, no, 0x10]]}}"
    runs = open_suite(shop.write("suite.yaml", text)).runs("2048")
    assert [run.args for run in runs] == [["010"], ["1.10", "1:30", "no", "0x10"]]


@pytest.mark.parametrize(
    ("args", "expected", "stdin"),
    [
        (
            '[--where, ">=7", "2>1", ">", "<b>", y]',
            ["--where", ">=7", "2>1", ">", "<b>", "y"],
            None,
        ),
        ('[-q, "<", "{input}"]', ["-q"], "in.txt"),
        ('[-q, "<{input}"]', ["-q"], "in.txt"),
        ("--where \">7\" '<' \\>x '' y", ["--where", ">7", "<", ">x", "", "y"], None),
        ("-q <'{input}' > out 2>&1 x#y", ["-q", "x#y"], "in.txt"),
    ],
)
def test_only_a_redirection_is_taken_from_the_arguments(shop, args, expected, stdin):
    text = MANIFEST.replace('-v "two words" < {input}', args)
    (run,) = open_suite(shop.write("suite.yaml", text)).runs("café")
    assert (run.args, run.stdin) == (expected, stdin)


@pytest.mark.parametrize("word", "FALSE False no Off TRUE True yes ON".split())
def test_default_is_read_as_yaml_reads_it_and_may_override_a_merged_key(shop, word):
    first = "a: &a {sources: [a.c], runs: [{}], default: true}"
    manifest = shop.write("suite.yaml", f"programs:\n {first}\n b: {{<<: *a, default: {word}}}")
    assert ("b" in open_suite(manifest).selection) is yaml.safe_load(word)


def test_one_file_of_a_run_does_not_replace_another(shop):
    text = MANIFEST.replace("cflags: -DWORD=1", "files: [other/in.txt]")
    with pytest.raises(HotorderError, match=r"two files of one run are named in\.txt"):
        open_suite(shop.write("suite.yaml", text)).runs("café")


def test_a_key_given_twice_in_a_config_file_is_refused(shop):
    shop.write("mine.yaml", "suite: tiny\nlimits: {seconds: 5}\nlimits: {megabytes: 99}\n")
    failed = snakemake(shop.folder, "--dry-run", "--configfile", "mine.yaml", check=False)
    assert failed.returncode
    assert "mine.yaml, line 3: the key 'limits' is given twice" in failed.stdout


def test_an_edit_to_any_included_file_is_seen_and_one_to_another_program_is_not(shop):
    manifest = shop.write("suite.yaml", MANIFEST)
    shop.write("main.c", '#include "parts/part.c"')
    shop.write("parts/part.c", '#include "rows.tbl"')
    stamps = []
    for name in ("parts/rows.tbl", "other.c", "any.h"):
        for text in "12":
            shop.write(name, text)
            stamps.append(open_suite(manifest).build_stamp("café"))
    assert [a != b for a, b in zip(stamps[::2], stamps[1::2], strict=True)] == [True, False, True]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sources", "source", "programs.café: .*'source' was unexpected"),
        ("inputs", "input", r"runs\.0: .*'input' was unexpected"),
        ("-DWORD=1", "-DWORD='1", "No closing quotation"),
        ("main.c", "'@zlib/main.c'", "@zlib, which is no archive"),
        ("café", "../up", "does not match"),
        ("status: 3", "status: three", "status: 'three'"),
        ("cflags: -DWORD=1", "default: false", "every program has `default: false`"),
        ("cflags: -DWORD=1", "default: maybe", "default: 'maybe' is not true or false"),
        ("cflags: -DWORD=1", "sources: [b.c]", "line 4: the key 'sources' .* first on line 3"),
        ("status: 3", "status: 3\n  café: {}", "line 10: the key 'café' is given twice"),
        ("-v ", "--size >5 ", "`>5` would redirect; quote it"),
        pytest.param(MANIFEST, "# nothing yet", "suite.yaml is empty", id="empty"),
        ("    runs", "\truns", "is not valid YAML"),
    ],
)
def test_a_fault_in_a_manifest_is_named(shop, old, new, message):
    with pytest.raises(HotorderError, match=message):
        open_suite(shop.write("suite.yaml", MANIFEST.replace(old, new)))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"sutie": "tiny"}, "'sutie' was unexpected"),
        ({"suite": "tinny"}, "neither a manifest nor one of cbench, large, open, tiny"),
        ({"suite": "reference.yaml"}, "results/reference is taken"),
        ({"suite": "open.yaml"}, "results/open is taken"),
        ({"suite": "a<b>.yaml"}, "rename 'a<b>'"),
        ({"suite": "cbench"}, "there is no folder resources/cBench"),
        ({"cbench": "."}, "is no copy of cBench"),
        ({"heuristics": ["hsah"]}, "'hsah' is not one of"),
        ({"programs": ["lz5"]}, "'lz5' is not one of"),
        ({"passes": ["gnv"]}, "'gnv' is not one of"),
        ({"pipelines": {"mine": "gvn,unrol"}}, "pipelines: mine: .*unknown .*pass 'unrol'"),
        ({"pipelines": {"mine": "-fno-such-flag"}}, "pipelines: mine: .*-fno-such-flag"),
        ({"pipelines": {"O2": "-Os"}}, "a level or a pass has that name"),
        ({"run": "../up"}, "run"),
        ({"run": "default"}, "kept for the default settings"),
        ({"limits": {"seconds": "soon"}}, "limits.seconds"),
    ],
)
def test_a_fault_in_the_config_is_named(shop, monkeypatch, config, message):
    monkeypatch.chdir(shop.folder)
    for name in ("reference", "open", "a<b>"):
        shop.write(f"{name}.yaml", MANIFEST)
    with pytest.raises(HotorderError, match=message):
        settings = Settings(DEFAULTS | config, ROOT)
        settings.programs(settings.suite)


def test_a_suite_that_is_missing_stops_the_run_with_one_line(tmp_path):
    failed = snakemake(tmp_path, "--dry-run", "--config", "suite=cbench", check=False)
    assert failed.returncode
    assert failed.stdout.splitlines()[-1].startswith("hotorder: there is no folder resources/")
    assert "Traceback" not in failed.stdout


def test_the_suite_is_cbench_where_there_is_a_copy(shop, monkeypatch):
    monkeypatch.chdir(shop.folder)
    assert Settings(DEFAULTS, ROOT).suite == "open"
    shop.write("resources/cBench/program/src/_ccc_info_datasets", "0")
    assert Settings(DEFAULTS, ROOT).suite == "cbench"
    assert Settings(DEFAULTS | {"suite": "open"}, ROOT).suite == "open"
