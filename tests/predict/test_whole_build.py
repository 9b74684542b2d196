"""A profile for a whole build with no run. clang judges it, and a run tells what is truly hot."""

import pytest

from edits import Build, records
from hotorder import api
from hotorder.api import HotorderError
from hotorder.cli.main import main
from hotorder.formats import profdata, sample
from hotorder.llvm import tools
from hotorder.refresh import from_prediction
from hotorder.refresh.summary import hot_threshold

STRICT = ["-c", "-Werror", "-mllvm", "-no-pgo-warn-mismatch-comdat-weak=false"]
STEPS = "sink += i; " * 25
"""Too much for clang to inline at -O2, unless the call is hot."""
LIBRARY = f"""
void leaf(int i) {{ {STEPS} }}
void step(int i) {{ {STEPS} leaf(i); }}
void long_loop(int i) {{ {STEPS} while (sink) while (never) {{ {STEPS} }} }}
static void hook(int i) {{ leaf(i); }}
void (*volatile pointer)(int) = hook;
void rare(void) {{ leaf(1); }}
void waits(int n) {{ while (sink < n) long_loop(n); }}
APART void depth(int n) {{ leaf(n); if (n < 2) return; depth(n - 1); depth(n - 2); sink = n; }}
APART void work(int n) {{
  if (never) {{ rare(); abort(); }}
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {{ step(k); pointer(k); }}
}}
"""
MAIN = "void work(int), depth(int); int main() { work(50); while (sink) depth(5); }"


def predicted(folder, files, **options):
    build = Build(folder / "app", files, ["-O2"])
    assert not api.predict_build(build.folder, folder / "out", **options)
    return build, folder / "out"


def bodies(build, *flags):
    line = [*build.flags, *flags, "-S", "-emit-llvm", "-o", "-", "-Werror", build.sources[0]]
    printed = tools.run("clang", *line).stdout
    found = (body.partition("\n}")[0] for body in printed.split("\ndefine ")[1:])
    return {body.split("@")[1].split("(")[0]: body for body in found}


@pytest.mark.parametrize("method", ["learned", "llvm", "wu-larus"])
@pytest.mark.parametrize("files", [{"a.c": LIBRARY}, {"a.c": LIBRARY, "b.c": MAIN}], ids=len)
def test_clang_inlines_short_calls_in_loops_and_has_no_weights_elsewhere(tmp_path, files, method):
    build, output = predicted(tmp_path, files, method=method)
    build.clang(f"-fprofile-use={output}", *STRICT)
    plain, guided = bodies(build), bodies(build, f"-fprofile-use={output}")
    for caller in ("step", "hook"):
        assert "@leaf" in plain[caller] and "@leaf" not in guided[caller]
    assert "@leaf" in guided["rare"] and "@long_loop" in guided["waits"]
    assert not any("!prof" in guided[name] for name in ("rare", "waits", "long_loop", "leaf"))


def test_a_recursion_is_taken_for_a_loop(tmp_path):
    once = MAIN.replace("while (sink) ", "")
    build, output = predicted(tmp_path, {"a.c": LIBRARY, "b.c": once})
    assert "@leaf" not in bodies(build, f"-fprofile-use={output}")["depth"]


def test_long_callees_are_not_inlined_for_the_sake_of_a_short_one(tmp_path):
    text = f"""void wide(int i) {{ {STEPS * 4} }}
    void f(int n) {{ while (n--) {{ leaf(n); wide(1); wide(n); wide(-n); }} }}"""
    build, output = predicted(tmp_path, {"a.c": LIBRARY + text})
    assert bodies(build, f"-fprofile-use={output}")["f"].count("@wide") == 3


def test_a_build_with_nothing_to_inline_gets_no_weights(tmp_path):
    build, output = predicted(tmp_path, {"a.c": "void f(int n) { while (n--) sink = n; }"})
    assert "!prof" not in bodies(build, f"-fprofile-use={output}")["f"]


@pytest.mark.parametrize(("bound", "trips"), [("1000", 1000), ("n", 31)])
def test_a_proved_trip_count_is_kept_and_any_other_loop_has_llvms(tmp_path, bound, trips):
    text = f"void f(int n) {{ for (int i = 0; i < {bound}; i++) leaf(i); }}"
    _, output = predicted(tmp_path, {"a.c": LIBRARY + text})
    entries, bodies_run = sorted(records(output)["f"].counters)
    assert bodies_run / entries == pytest.approx(trips, rel=0.01)


def test_what_the_programmer_expects_is_kept(tmp_path):
    text = """APART void f(int n) { if (__builtin_expect(n == 7, 1)) puts("error"); leaf(n); }
    void g(void) { while (sink) f(never); }"""
    build, output = predicted(tmp_path, {"a.c": LIBRARY + text})
    build.clang(f"-fprofile-use={output}", "-c", "-Wmisexpect", "-Werror")
    few, many = sorted(records(output)["f"].counters)
    assert many / few == pytest.approx(2000, rel=0.01)


@pytest.mark.parametrize("kind", ["ir", "frontend"])
def test_a_state_machine_gets_no_weights(tmp_path, kind):
    text = """void f(int n) {
      if (never) goto b;
      a: if (sink++ > n) return;
      b: if (sink & 1) goto a;
      leaf(n); goto b;
    }"""
    build, output = predicted(tmp_path, {"a.c": LIBRARY + text}, kind=kind)
    found = bodies(build, f"-fprofile-use={output}")
    assert "!prof" not in found["f"] and "!prof" in found["work"]


def test_a_large_program_has_no_more_hot_counters_than_llvm_takes_for_small(tmp_path, monkeypatch):
    deep = "void f(void) { while (sink) while (never) while (sink) while (never) leaf(1); }"

    def hot_counters(folder):
        folder.mkdir()
        found = records(predicted(folder, {"a.c": LIBRARY + deep})[1]).values()
        found = [record for record in found if not record.is_pseudo]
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
    run("--kind", "cs")
    assert profdata.read(output).stages()[1].records
    run("--kind", "sample")
    assert sample.read(output)["step"].entries > 0
    run("--kind", "bolt", "--binary", str(build.folder / "app"))
    assert " 1 leaf 0 0 " in output.read_text()
    with pytest.raises(HotorderError, match="go together"):
        api.predict_build(build.folder, output, kind="bolt")
