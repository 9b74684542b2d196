"""Timer samples in and BOLT's profile out, against instrumentation and a trace of every step."""

import shutil
import subprocess
from collections import Counter

import pytest

from edits import CHECK, Build, records
from hotorder import api
from hotorder.api import HotorderError, Outcome
from hotorder.cli.main import main
from hotorder.experiment.studies.timer_samples import find_bolt
from hotorder.formats import perf
from hotorder.formats.profdata import overlap
from hotorder.llvm import tools
from hotorder.llvm.elf import read_binaries
from support import can_record, has_bolt
from traced import PROGRAM, Traced

STRICT = ["-c", "-Werror", "-mllvm", "-no-pgo-warn-mismatch-comdat-weak=false"]
FORKING = "int fork(), wait(); void work(int); int main() { fork(); work(3e7); wait(0); }"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    traced = Traced(tmp_path_factory.mktemp("perf") / "app")
    traced.fresh = traced.train()
    return traced


def refreshed(app, recording, folder, **options):
    options = {"binary": app.path, "method": "llvm"} | options
    report = api.refresh(recording, None, app.folder, folder / "out", **options)
    return folder / "out", report


def transfers(app, path):
    """By the addresses of source and target, and without those from unknown places."""
    found = Counter()
    for line in path.read_text().splitlines():
        _, source, a, _, target, b, _, count = line.split()
        if {source.partition("/")[0], target.partition("/")[0]} <= app.symbols.keys():
            ends = (source, a), (target, b)
            addresses = (app.symbols[n.partition("/")[0]].address + int(at, 16) for n, at in ends)
            found[tuple(addresses)] += int(count)
    return found


def branch_overlap(app, found):
    """With the trace, over the steps of `work` that may go elsewhere."""
    ways = Counter(before for before, _ in app.steps)
    truth = {
        s: n
        for s, n in app.steps.items()
        if ways[s[0]] > 1 and set(s) <= {*app.symbols["work"].addresses}
    }
    ours = {step: n for step, n in found.items() if step[0] in {before for before, _ in truth}}
    return 100 * sum(
        min(n / sum(truth.values()), ours.get(s, 0) / sum(ours.values())) for s, n in truth.items()
    )


def test_samples_give_nearly_the_profile_of_instrumentation(app, tmp_path):
    output, report = refreshed(app, app.recording(), tmp_path)
    app.clang(f"-fprofile-use={output}", *STRICT)
    assert overlap(output, app.fresh) > 85
    assert report.sampling.samples == 5000 and report.sampling.used > 4900
    assert "unused" in report.named(Outcome.UNPROFILED)  # which is unknown, and not cold
    assert min(records(output)["work"].counters) > 0


@pytest.mark.parametrize("chains", [False, True])
@pytest.mark.parametrize("mmap", [False, True])
def test_every_form_of_text_has_the_same_samples(app, chains, mmap):
    recording = perf.read([app.recording(chains=chains, mmap=mmap)], [app.binary])
    plain = perf.read([app.recording(mmap=True)], [app.binary]).samples[app.binary].at
    own = {at: n for at, n in plain.items() if app.binary.function_at(at)}
    assert own.items() <= recording.samples[app.binary].at.items()
    assert own.keys() <= app.runs.keys()
    assert bool(recording.samples[app.binary].returns) == chains


def test_several_files_and_processes_add_up(app, tmp_path):
    parts = [app.recording(400, pid, loaded=0x7F0000000000 + pid * 2**20) for pid in (1, 2, 3)]
    (both := tmp_path / "both").write_bytes(
        b"\xef\xbb\xbf" + (parts[0].read_bytes() + parts[1].read_bytes()).replace(b"\n", b"\r\n")
    )
    output, report = refreshed(app, [both, parts[2]], tmp_path)
    assert report.sampling.samples == 1200 and report.sampling.used > 1150
    assert overlap(output, app.fresh) > 75


def test_call_chains_give_the_targets_of_an_indirect_call(app, tmp_path):
    output, _ = refreshed(app, app.recording(chains=True), tmp_path)
    (ours,), (truth,) = (records(path)["work"].values[0] for path in (output, app.fresh))
    assert ours.keys() == truth.keys()
    for name, count in truth.items():
        assert ours[name] / sum(ours.values()) == pytest.approx(
            count / sum(truth.values()), abs=0.1
        )


def test_no_flow_goes_to_a_landing_pad(tmp_path):
    text = """struct Guard { ~Guard() { sink = 5; } };
    APART void step(int i) { if (never) throw i; sink += i; }
    int main() { for (int i = 0; i < 900; i++) { Guard guard; step(i); step(-i); } }"""
    app = Traced(tmp_path / "app", text, name="a.cpp")
    output, _ = refreshed(app, app.recording(), tmp_path)
    ours, truth = (records(path)["main"].counters for path in (output, app.train()))
    assert 0 < sum(not count for count in truth) < len(truth)
    assert sum(n for n, true in zip(ours, truth, strict=True) if not true) < max(ours) / 1e6


def test_a_snapshot_of_samples_serves_an_edited_build_and_says_what_it_rests_on(
    app, tmp_path, capsys
):
    new = Build(tmp_path / "new", {"a.c": "\n" + PROGRAM.replace("/*LOOP*/", CHECK)}, ["-O2"])
    snapshot, output = str(tmp_path / "app.hotorder"), str(tmp_path / "out")
    main(
        [
            "snapshot",
            str(app.recording()),
            "--binary",
            str(app.path),
            "--build",
            str(app.folder),
            "-o",
            snapshot,
        ]
    )
    main(["refresh", snapshot, "--new", str(new.folder), "-o", output, "--method", "llvm"])
    assert "of 5,000 used" in capsys.readouterr().out
    assert overlap(tmp_path / "out", new.train()) > 80


@pytest.mark.parametrize("linked", [True, False])
def test_a_stripped_binary_with_a_separate_debug_file(app, tmp_path, linked):
    stripped, debug = tmp_path / "app", tmp_path / "app.debug"
    tools.run("llvm-objcopy", "--only-keep-debug", app.path, debug)
    tools.run(
        "llvm-objcopy",
        "--strip-all",
        *[f"--add-gnu-debuglink={debug}"] * linked,
        app.path,
        stripped,
    )
    expected = records(refreshed(app, app.recording(mmap=True), tmp_path)[0])
    binary = stripped if linked else [debug, stripped]
    assert records(refreshed(app, app.recording(mmap=True), tmp_path, binary=binary)[0]) == expected


def test_what_cannot_be_used_is_refused_by_name(app, tmp_path):
    def refused(message, recording, **options):
        with pytest.raises(HotorderError, match=message):
            refreshed(app, recording, tmp_path, **options)
        assert not (tmp_path / "out").exists()

    refused(r"too few samples: \d+ in", app.recording(100))
    recording = app.recording(mmap=True)
    refused(f"needs --binary; most samples are in {app.path}", recording, binary=())
    refused("is no recording of perf", app.fresh)
    refused("not an ELF executable", recording, binary=app.sources[0])
    tools.run("llvm-objcopy", "--strip-debug", app.path, other := tmp_path / "app")
    refused("has no line tables", recording, binary=other)
    app.clang("-O1", "-o", other)
    refused("not the file that was sampled", recording, binary=other)
    (faults := tmp_path / "faults").write_text(recording.read_text().replace("cpu-clock", "faults"))
    refused("only of faults:u", faults)
    moved = Build(tmp_path / "moved", {"a.c": "\n" + PROGRAM}, ["-O2"])
    with pytest.raises(HotorderError, match="begin on other lines"):
        api.refresh(recording, None, moved.folder, tmp_path / "out", binary=app.path)


def test_bolts_profile_from_samples_needs_no_build(app, tmp_path):
    api.refresh(app.recording(), None, app.path, tmp_path / "out", kind="bolt")
    assert branch_overlap(app, transfers(app, tmp_path / "out")) > 85


@pytest.mark.parametrize("edited", [False, True])
def test_bolts_profile_from_instrumentation_has_the_counts_of_the_trace(app, tmp_path, edited):
    api.snapshot(app.fresh, app.folder, snapshot := tmp_path / "app.hotorder")
    new = Traced(tmp_path / "new", "\n\n" + PROGRAM.replace("/*LOOP*/", "\n\n")) if edited else app
    api.refresh(snapshot, None, new.path, tmp_path / "out", kind="bolt")
    found = transfers(new, tmp_path / "out")
    assert branch_overlap(new, found) > 99
    assert sum(n for (_, target), n in found.items() if not new.runs[target]) < found.total() / 100


def test_bolts_profile_from_a_prediction(app, tmp_path):
    api.build([app.folder / "compile_commands.json"], "O0", module := tmp_path / "app.bc")
    api.save(api.predict(module, "llvm"), prediction := tmp_path / "predicted.json")
    api.refresh(prediction, module, app.path, tmp_path / "out", kind="bolt")
    assert branch_overlap(app, transfers(app, tmp_path / "out")) > 50


@pytest.mark.skipif(not has_bolt(), reason="needs BOLT")
def test_bolt_finds_every_branch_of_the_profile(app, tmp_path):
    app.clang("-fno-pic", "-no-pie", "-Wl,--emit-relocs", "-o", plain := tmp_path / "plain")
    api.refresh(app.fresh, app.folder, plain, tmp_path / "out", kind="bolt")
    line = [
        find_bolt(None),
        plain,
        f"-data={tmp_path}/out",
        "-o",
        tmp_path / "bolted",
        "-dyno-stats",
    ]
    log = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "4 out of" in log.stdout
    assert "invalid" not in log.stdout + log.stderr


@pytest.mark.skipif(not can_record(), reason="needs perf, and the right to use it")
@pytest.mark.parametrize("options", [[], ["-g"]])
def test_a_real_recording_of_a_shared_library_in_two_processes(tmp_path, options):
    text = PROGRAM.replace("int main(void) { work(800 + never); }", "")
    library = Build(tmp_path / "app", {"a.c": text}, ["-O2", "-g", "-fPIC"])
    library.clang("-shared", "-Wl,--build-id", "-o", path := library.folder / "libwork.so")
    (tmp_path / "main.c").write_text(FORKING)
    tools.run("clang", "-w", "main.c", path, cwd=tmp_path)
    record = [
        "perf",
        "record",
        "-No",
        "perf.data",
        "-e",
        "cpu-clock",
        "-F",
        "20000",
        *options,
        "./a.out",
    ]
    subprocess.run(record, cwd=tmp_path, capture_output=True, check=True)
    printed = subprocess.run(
        ["perf", "script", "-i", "perf.data"], cwd=tmp_path, capture_output=True, check=True
    )
    (tmp_path / "text").write_bytes(printed.stdout)
    (binary,) = read_binaries([path])
    raw, text = (perf.read([tmp_path / name], [binary]) for name in ("perf.data", "text"))
    assert raw.total == text.total and sum(raw.samples[binary].at.values()) > 0.8 * raw.total
    assert text.samples[binary].at == raw.samples[binary].at
    renamed = shutil.copy(path, tmp_path / "renamed.so")
    api.refresh(tmp_path / "perf.data", None, library.folder, tmp_path / "out", binary=renamed)
    assert {"work", "even"} <= records(tmp_path / "out").keys()
    library.clang("-shared", "-Wl,--build-id", "-Os", "-o", path)
    with pytest.raises(HotorderError, match="has the build id"):
        api.refresh(tmp_path / "perf.data", None, library.folder, tmp_path / "out", binary=path)
