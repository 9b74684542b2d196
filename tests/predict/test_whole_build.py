"""A profile for a whole build with no run. clang judges it, and a run tells what is truly hot."""

import pytest

from edits import Build, records
from hotorder import api
from hotorder.api import HotorderError
from hotorder.cli.main import main
from hotorder.formats import profdata, sample
from hotorder.refresh import from_prediction
from hotorder.refresh.summary import hot_threshold

STRICT = ["-c", "-Werror", "-mllvm", "-no-pgo-warn-mismatch-comdat-weak=false"]
LIBRARY = """
static APART void leaf(int i) { sink += i; }
static APART void hook(int i) { sink -= i; }
static APART void complain(void) { puts("no"); }
void (*volatile pointer)(int) = hook;
APART int depth(int n) { if (n < 2) return sink; return depth(n - 1) * depth(n - 2); }
APART void fixed(void) { for (int i = 0; i < 1000; i++) sink = i; }
APART void work(int n) {
  if (never) { complain(); abort(); }
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) { leaf(k); pointer(k); }
}
"""
MAIN = "void work(int), fixed(void); int depth(int); int main() { work(50); fixed(); depth(5); }"


def predicted(folder, files, **options):
    build = Build(folder / "app", files, ["-O2"])
    assert not api.predict_build(build.folder, folder / "out", **options)
    return build, folder / "out"


@pytest.mark.parametrize("method", ["learned", "llvm", "wu-larus"])
@pytest.mark.parametrize("files", [{"a.c": LIBRARY}, {"a.c": LIBRARY, "b.c": MAIN}], ids=len)
def test_clang_takes_it_and_what_runs_in_loops_is_hot(tmp_path, files, method):
    build, output = predicted(tmp_path, files, method=method)
    build.clang(f"-fprofile-use={output}", *STRICT)
    found = records(output)
    peak = {name: max(record.counters) for name, record in found.items()}
    assert min(peak["leaf"], peak["hook"]) >= hot_threshold(found.values())
    assert 0 < peak["complain"] < peak["leaf"] / 50 < peak["depth"]


def test_a_proved_trip_count_is_kept_and_any_other_loop_has_llvms(tmp_path):
    _, output = predicted(tmp_path, {"a.c": LIBRARY.replace("{ leaf(k); pointer(k); }", "{}")})
    trips, entries = sorted(records(output)["fixed"].counters, reverse=True)
    assert trips / entries == pytest.approx(1000, rel=0.01)
    text = "void f(int n) { for (int i = 0; i < n; i++) sink = i; }"
    (tmp_path / "other").mkdir()
    _, output = predicted(tmp_path / "other", {"a.c": text})
    trips, entries = sorted(records(output)["f"].counters, reverse=True)
    assert trips / entries == pytest.approx(31, rel=0.01)


def test_what_the_programmer_expects_is_kept(tmp_path):
    text = 'void f(int n) { if (__builtin_expect(n == 7, 1)) puts("error"); sink = n; }'
    build, output = predicted(tmp_path, {"a.c": text})
    build.clang(f"-fprofile-use={output}", "-c", "-Wmisexpect", "-Werror")
    few, many = sorted(records(output)["f"].counters)
    assert many / few == pytest.approx(2000, rel=0.01)


def test_a_state_machine_gets_no_weights(tmp_path):
    text = """void f(int n) {
      if (never) goto b;
      a: if (sink++ > n) return;
      b: if (sink & 1) goto a;
      putchar(n); goto b;
    }"""
    build, output = predicted(tmp_path, {"a.c": text + LIBRARY})
    printed = build.clang(
        f"-fprofile-use={output}", "-S", "-emit-llvm", "-o", "-", "-Werror"
    ).stdout
    bodies = {body.split("@")[1].split("(")[0]: body for body in printed.split("\ndefine ")[1:]}
    assert "!prof" not in bodies["f"] and "!prof" in bodies["work"]


def test_a_large_program_has_no_more_hot_counters_than_llvm_takes_for_small(tmp_path, monkeypatch):
    def hot_counters(folder):
        folder.mkdir()
        found = records(predicted(folder, {"a.c": LIBRARY, "b.c": MAIN})[1]).values()
        return sum(n >= hot_threshold(found) for record in found for n in record.counters)

    unlimited = hot_counters(tmp_path / "first")
    monkeypatch.setattr(from_prediction, "MOST_HOT", unlimited - 1)
    assert hot_counters(tmp_path / "second") < unlimited


def test_the_command_writes_each_kind_and_names_a_broken_file(tmp_path, capsys):
    build = Build(tmp_path / "app", {"a.c": LIBRARY, "b.c": MAIN}, ["-O2", "-g"])
    build.clang("-o", "app")
    build.sources[1].write_text("int main( {")
    output = tmp_path / "out"

    def run(*options):
        assert not main(["predict", str(build.folder), "-o", str(output), *options])
        assert "b.c" in capsys.readouterr().err

    run("--kind", "frontend")
    assert profdata.read(output).is_frontend
    run("--kind", "sample")
    assert sample.read(output)["leaf"].entries > 0
    run("--kind", "bolt", "--binary", str(build.folder / "app"))
    assert " 1 leaf/1 0 0 " in output.read_text()
    with pytest.raises(HotorderError, match="go together"):
        api.predict_build(build.folder, output, kind="bolt")
