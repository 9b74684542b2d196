"""Records of unusual kinds, and profiles that `refresh` must not take."""

import struct

import pytest

from edits import CHECK, OLD, Build, Edit, again, records
from hotorder import api
from hotorder.api import HotorderError, Outcome
from hotorder.formats import profdata
from hotorder.llvm import tools


def shown(path):
    """As LLVM reads a profile."""
    options = "--all-functions", "--counts", "--ic-targets"
    return sorted(tools.run("llvm-profdata", "show", *options, path).stdout.splitlines())


@pytest.fixture(scope="module")
def edit(tmp_path_factory):
    return Edit(tmp_path_factory.mktemp("edit"), OLD, OLD.replace("/*LOOP*/", CHECK))


def test_call_targets_in_other_libraries_stay_apart(tmp_path):
    old = """#include <ctype.h>
    int (*volatile tests[])(int) = {isalpha, isdigit, isalpha, isspace};
    APART void kept(int i) { sink = tests[i % 4](i); }
    APART void edited(int i) { /*CHECK*/ sink = tests[i % 3](i); }
    int main(void) { for (int i = 0; i < 120; i++) kept(i), edited(i); }"""
    edit = Edit(tmp_path, old, old.replace("/*CHECK*/", CHECK))
    assert shown(edit.output) == shown(edit.fresh)


@pytest.mark.skipif(tools.version().startswith("18."), reason="LLVM 19 brought vtable profiles")
def test_vtable_targets_keep_their_names(tmp_path):
    old = """struct Pet { virtual int legs() = 0; };
    struct Cat : Pet { int legs() { return 4; } };
    namespace { struct Hen : Pet { int legs() { return 2; } }; }
    Pet *volatile pets[] = {new Cat, new Hen, new Cat};
    APART void count(int i) { /*CHECK*/ sink = pets[i % 3]->legs(); }
    int main() { for (int i = 0; i < 90; i++) count(i); }"""
    flags = ["-O2", "-mllvm", "-enable-vtable-value-profiling"]
    edit = Edit(tmp_path, {"a.cpp": old}, {"a.cpp": old.replace("/*CHECK*/", CHECK)}, flags)
    answer = tools.run("llvm-profdata", "overlap", edit.output, edit.fresh).stdout
    assert "VTable profile overlap: 100.000%" in answer


def test_unique_internal_linkage_names_in_a_tree_that_moved(tmp_path):
    flags = ["-O2", "-funique-internal-linkage-names"]
    edit = Edit(tmp_path, OLD, OLD.replace("{ for (int k", f"{{ {CHECK} for (int k"), flags)
    assert edit.is_exact
    moved = edit.old.folder.rename(tmp_path / "moved")
    database = moved / "compile_commands.json"
    database.write_text(database.read_text().replace("old one", "moved"))
    report = again(edit, edit.output, moved / "profile", moved)
    assert edit.is_exact
    assert not report.named(Outcome.RENAMED)


def test_comdat_renaming(tmp_path):
    old = """template <int N> APART void count(int i) { /*CHECK*/ if (i % N) sink++; }
    int main() { for (int i = 0; i < 600 + never; i++) { count<3>(i); if (i % 4) count<5>(i); } }"""
    check = "if (N == 3 && never > 1) abort();" + CHECK
    flags = ["-O2", "-mllvm", "-do-comdat-renaming"]
    edit = Edit(tmp_path, {"a.cpp": old}, {"a.cpp": old.replace("/*CHECK*/", check)}, flags)
    assert len(edit.report.named(Outcome.PROJECTED)) == 2
    assert edit.is_exact


def test_a_coroutine_goes_on_after_it_suspends(tmp_path):
    old = """#include <coroutine>
    struct Task { struct promise_type {
      Task get_return_object() {
        return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
      std::suspend_never initial_suspend() { return {}; }
      std::suspend_always final_suspend() noexcept { return {}; }
      void return_void() {}
      void unhandled_exception() {}
    }; std::coroutine_handle<> handle; };
    APART Task ticks(int n) {
      while (n--) {
        /*CHECK*/
        if (n % 3) putchar(n);
        co_await std::suspend_always{};
      }
    }
    int main() { for (int i = 0; i < 40; i++) { Task task = ticks(30);
      for (int k = i % 2 ? 9 : 99; k && !task.handle.done(); k--) task.handle.resume();
      task.handle.destroy(); } }"""
    new = old.replace("/*CHECK*/", "if (never) abort();")
    assert Edit(tmp_path, {"a.cpp": old}, {"a.cpp": new}, ["-O2", "-std=c++20"]).is_exact


def test_a_profile_merged_from_two_versions(edit, tmp_path):
    (tmp_path / "earlier").write_text(":ir\nwork\n77\n2\n5\n6\n")
    tools.run("llvm-profdata", "merge", edit.stale, tmp_path / "earlier", "-o", tmp_path / "both")
    again(edit, tmp_path / "out", tmp_path / "both")
    assert shown(tmp_path / "out") == shown(edit.fresh)


@pytest.mark.parametrize("pseudo", [2**64 - 1, 2**64 - 2])
def test_a_pseudo_count_stays_one(edit, tmp_path, pseudo):
    stale = profdata.read(edit.stale)
    for key, record in stale.records.items():
        if key.name.endswith(("work", "odd")):
            record.counters[:] = [pseudo] + [0] * (len(record.counters) - 1)
    profdata.write(stale, tmp_path / "supplemented")
    again(edit, tmp_path / "out", tmp_path / "supplemented")
    found = records(tmp_path / "out")
    assert found["work"].counters[0] == found["odd"].counters[0] == pseudo
    assert found["even"] == edit.truth["even"]
    edit.new.clang("-c", "-Werror", f"-fprofile-use={tmp_path / 'out'}")


def test_a_raw_profile_of_a_later_llvm_is_refused_with_the_reason(edit, tmp_path):
    raw = bytearray((edit.old.folder / "raw").read_bytes())
    raw[8:12] = struct.pack("<I", 99)
    (tmp_path / "raw").write_bytes(raw)
    with pytest.raises(HotorderError, match=r"version mismatch.*99"):
        again(edit, tmp_path / "out", tmp_path / "raw")


def test_two_programs_whose_mains_are_one_loop_each_are_told_apart(tmp_path):
    text = """int %s(int i) { return i * sink; }
    int main(void) { for (int i = 0; i < 50 + never; i++) sink = %s(i); }"""
    one, two = (Build(tmp_path / f, {"a.c": text % (f, f)}, ["-O2"]) for f in ("one", "two"))
    with pytest.raises(HotorderError, match="that of another program"):
        api.refresh(one.train(), two.folder, two.folder, tmp_path / "out")


def test_a_profile_of_another_program_is_refused_though_main_has_the_same_hash(edit, tmp_path):
    (main,) = (key for key in profdata.read(edit.stale).records if key.name == "main")
    (tmp_path / "other").write_text(f":ir\nmain\n{main.hash}\n1\n1\n\nparse\n5\n2\n70\n9\n")
    with pytest.raises(HotorderError, match="that of another program"):
        again(edit, tmp_path / "out", tmp_path / "other")
