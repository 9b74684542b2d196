"""Edits of small programs. clang judges each result, and a run of the new sources is the truth."""

import json

import pytest

from edits import CHECK, OLD, Build, Edit, again, records
from hotorder import api
from hotorder.api import HotorderError, Outcome
from hotorder.formats import profdata
from hotorder.formats.profdata import overlap
from hotorder.llvm import tools


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-Os", "-g"]])
def test_a_new_check_and_moved_lines_lose_nothing(tmp_path, flags):
    edit = Edit(tmp_path, OLD, "\n\n" + OLD.replace("/*LOOP*/", f"\n{CHECK}\n"), flags)
    assert edit.outcomes["work"] is Outcome.PROJECTED
    assert len(edit.report.named(Outcome.KEPT)) == 3
    assert edit.truth["work"].values.keys() == {0, 1}
    assert edit.is_exact


def test_counters_placed_at_the_entry(tmp_path):
    training = ["-fprofile-generate", "-mllvm", "-pgo-instrument-entry"]
    assert Edit(tmp_path, OLD, OLD.replace("/*LOOP*/", CHECK), training=training).is_exact


def test_a_renamed_function_in_a_renamed_file_is_still_a_call_target(tmp_path):
    edit = Edit(tmp_path, OLD, {"b.c": OLD.replace("even", "spin")})
    assert edit.outcomes["spin"] is Outcome.RENAMED
    assert edit.is_exact


def test_successors_that_swap_places_under_the_same_hash(tmp_path):
    text = """APART void f(int i) {
      if (i %s 90)
        %s;
      else
        %s;
    }
    int main(void) { for (int i = 0; i < 100; i++) f(i); }"""
    bodies = 'puts("often")', "putchar(i)"
    edit = Edit(tmp_path, text % ("<", *bodies), text % (">=", *reversed(bodies)))
    assert profdata.read(edit.stale).records.keys() == profdata.read(edit.fresh).records.keys()
    assert records(edit.stale) != edit.truth
    assert edit.is_exact


def test_extracted_code_keeps_its_probabilities_and_is_entered_by_its_caller(tmp_path):
    start, end = OLD.index("    switch"), OLD.index("  }\n}\nint main")
    new = OLD[:start] + "tail(i);\n" + OLD[end:]
    edit = Edit(tmp_path, OLD, f"APART void tail(int i) {{\n{OLD[start:end]}}}\n{new}")
    assert edit.outcomes["tail"] is Outcome.PREDICTED
    assert overlap(edit.output, edit.fresh) > 99.9


def test_an_edited_function_agrees_with_a_new_caller(tmp_path):
    old = OLD.replace("{even, odd}", "{odd, odd}").replace("/*LOOP*/", "even(i);")
    new = old.replace("even(i);", "even(i);\neven(i);").replace("{ for", f"{{ {CHECK}\nfor")
    edit = Edit(tmp_path, old, new)
    assert edit.refreshed["even"] == edit.truth["even"]


def test_new_functions_are_predicted_or_left_alone_but_never_made_cold(tmp_path):
    added = """APART void fresh(int i) { while (i-- % 8) sink++; }
    void callback(void) { puts("who knows"); }"""
    edit = Edit(tmp_path, OLD, added + OLD.replace("/*LOOP*/", "fresh(i);"))
    assert edit.outcomes["fresh"] is Outcome.PREDICTED
    assert min(edit.refreshed["fresh"].counters) == 1000
    assert edit.outcomes["callback"] is Outcome.UNPROFILED
    assert "callback" not in edit.refreshed


def test_static_functions_of_one_name_with_computed_gotos_and_exit(tmp_path):
    text = """static APART void step(int n) {
      static void *next[] = {&&a, &&b, &&c};
      a: sink++; /*A*/ goto *next[n-- %% 3 ? 0 : 1];
      b: putchar(n); goto *next[n < 0 ? 2 : 0];
      c: if (%d) exit(0);
    }
    """
    old = {
        "a.c": text % 0 + "void other(void) { step(70 + never); }",
        "b.c": text % 1 + "void other(void); int main(void) { other(); step(900 + never); }",
    }
    edit = Edit(tmp_path, old, {name: code.replace("/*A*/", CHECK) for name, code in old.items()})
    assert len(edit.report.named(Outcome.PROJECTED)) == 2
    assert overlap(edit.output, edit.fresh) > 99.5


def test_cpp_with_inline_functions_virtual_calls_and_exceptions(tmp_path):
    shared = """struct Shape { virtual int area(int) = 0; };
    template <int N> APART void tally(int i) {
      /*A*/
      if (i % N == 0) putchar(i);
    }
    """
    old = {
        "a.cpp": shared
        + """struct Box : Shape { int area(int i) { if (i % 50 == 0) throw i; return i; } };
        Shape *make() { tally<3>(never); return new Box; }""",
        "b.cpp": shared
        + """Shape *make();
        int main() { Shape *shape = make();
          for (int i = 0; i < 500; i++) {
            /*B*/
            try { tally<3>(shape->area(i)); } catch (int) { tally<4>(i); }
          } }""",
    }
    new = {
        n: t.replace("/*A*/", CHECK).replace("/*B*/", "if (never) abort();") for n, t in old.items()
    }
    edit = Edit(tmp_path, old, new, ["-O2", "-std=c++17"])
    assert edit.outcomes["main"] is edit.outcomes["_Z5tallyILi3EEvi"] is Outcome.PROJECTED
    assert edit.is_exact


def test_a_lambda_whose_number_goes_to_another(tmp_path):
    text = """template <class F> APART void each(int n, F f) { while (n--) f(n); }
    int main() {
      /*FIRST*/
      each(300 + never, [](int i) { if (i % 3) putchar(i); });
    }"""
    first = 'if (never) each(never, [](int i) { if (i & sink) perror("no"); });'
    edit = Edit(tmp_path, {"a.cpp": text}, {"a.cpp": text.replace("/*FIRST*/", first)})
    (name,) = (name for name, its in edit.outcomes.items() if its is Outcome.RENAMED)
    assert edit.refreshed[name] == edit.truth[name]


def test_calls_through_a_pointer_that_become_direct(tmp_path):
    direct = "if (i % 4 == 1) odd(i); else even(i);"
    edit = Edit(tmp_path, OLD, OLD.replace("table[i % 4 == 1](i);", direct))
    assert edit.refreshed["work"].counters == edit.truth["work"].counters


@pytest.fixture(scope="module")
def edit(tmp_path_factory):
    return Edit(tmp_path_factory.mktemp("edit"), OLD, OLD.replace("/*LOOP*/", CHECK))


def test_counts_near_the_top_of_64_bits(edit, tmp_path):
    for name in ("stale", "fresh"):
        weighted = f"--weighted-input={10**15},{getattr(edit, name)}"
        tools.run("llvm-profdata", "merge", weighted, "-o", tmp_path / name)
    again(edit, tmp_path / "out", tmp_path / "stale")
    found, true = (records(tmp_path / name)["work"].counters for name in ("out", "fresh"))
    assert found == pytest.approx(true, rel=1e-6, abs=10**9)


def test_files_as_users_save_them_and_nothing_is_written_beside_them(edit, tmp_path):
    text = tools.run("llvm-profdata", "merge", "--text", edit.stale).stdout
    (tmp_path / "text").write_text(text.replace("\n", " \r\n"), "utf-8-sig")
    (edit.new.folder / "flags").write_text("-O2 -MD -MF a.d")
    outputs = "-save-temps -ftime-trace -fprofile-use=absent -Werror -o a.o"
    command = f"ccache /usr/bin/cc @flags {outputs} -c '{edit.new.sources[0]}'"
    entries = [{"directory": str(edit.new.folder), "file": "a.c", "command": command}]
    entries += [{"directory": ".", "file": "start.S", "command": "cc -c start.S"}]
    (tmp_path / "db").write_text(json.dumps(entries, indent=1), "utf-8-sig", newline="\r\n")
    before = {path: path.read_bytes() for path in edit.new.folder.iterdir()}
    again(edit, tmp_path / "out", tmp_path / "text", new=tmp_path / "db")
    assert (tmp_path / "out").read_bytes() == edit.output.read_bytes()
    assert before == {path: path.read_bytes() for path in edit.new.folder.iterdir()}


def test_records_of_other_code_pass_through(edit, tmp_path):
    (tmp_path / "other").write_text(":ir\nelsewhere\n12\n2\n3\n4\n")
    tools.run("llvm-profdata", "merge", edit.stale, tmp_path / "other", "-o", tmp_path / "both")
    again(edit, tmp_path / "out", tmp_path / "both")
    assert records(tmp_path / "out")["elsewhere"].counters == [3, 4]


def test_a_profile_of_other_sources_is_refused_unless_partial(edit, tmp_path):
    swapped = {"profile": edit.fresh, "new": edit.old.folder}
    with pytest.raises(HotorderError, match=r"not that of the old build.*'work'"):
        again(edit, tmp_path / "out", **swapped)
    assert not (tmp_path / "out").exists()
    report = again(edit, tmp_path / "out", **swapped, partial=True)
    assert report.named(Outcome.UNPROFILED) == ["work"]
    edit.old.clang("-c", "-Werror", f"-fprofile-use={tmp_path / 'out'}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"main\n1\n1\n5\n", "not that of the old build"),
        (b"elsewhere:100:1\n 1: 10\n", "no function of the old build"),
        (b"adcg*11B\0\0\0\0", "no .gcno beside it"),
        (b"PERFILE2", "perf cannot read|needs perf"),
        (b'{"format": "other"}', "not a hotorder profile"),
        (b"\xfflprofi\x81\x0b\0\0\0\0\0\0\1", "not a profile that LLVM"),
        (b":ir\nelsewhere\n1\n1\n5\n", "no function of the old build"),
        (b"", "is empty"),
    ],
)
def test_other_profiles_are_refused_by_name(edit, tmp_path, content, message):
    (tmp_path / "profile").write_bytes(content)
    with pytest.raises(HotorderError, match=message):
        again(edit, tmp_path / "out", tmp_path / "profile")


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({}, "not a compilation database"),
        ([], "lists no C or C"),
        ([{"directory": ".", "command": "cc a.c"}], "lacks 'file'"),
        ([{"directory": ".", "file": "b.c", "command": "cc b.c"}], "b.c, which does not exist"),
        ([{"directory": ".", "file": "a.c", "command": "cc a.c"}], "cannot compile.*undeclared"),
    ],
)
def test_a_bad_database_is_named(edit, tmp_path, entries, message):
    (tmp_path / "a.c").write_text("int f(void) { return x; }")
    (tmp_path / "db").write_text(json.dumps(entries))
    with pytest.raises(HotorderError, match=message):
        again(edit, tmp_path / "out", new=tmp_path / "db")


def test_no_input_is_overwritten(edit):
    for path in (edit.stale, edit.new.sources[0], edit.old.folder / "compile_commands.json"):
        with pytest.raises(HotorderError, match="would overwrite"):
            again(edit, path)


def test_a_new_function_that_another_library_defines_is_predicted(tmp_path):
    inline = "inline int third(int i) { if (i % 3) putchar(i); else sink = i; return sink; }\n"
    old = Build(tmp_path / "old", {"a.c": OLD}, ["-O2"])
    text = OLD.replace("APART void work", f"{inline}APART void work")
    new = Build(tmp_path / "new", {"a.c": text.replace("/*LOOP*/", "third(i);")}, ["-O2"])
    report = api.refresh(old.train(), old.folder, new.folder, tmp_path / "out", kind="sample")
    assert report.named(Outcome.PREDICTED) == ["third"]
