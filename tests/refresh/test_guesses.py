"""Guessed counts must not displace measured ones. The hot thresholds here are llvm-profdata's."""

import re

import pytest

from edits import CHECK, OLD, Edit, again
from hotorder.api import HotorderError, Outcome
from hotorder.cli.main import main
from hotorder.formats.profdata import overlap
from hotorder.llvm import tools

BUSY = """
APART void other(void) { for (int i = 0; i < 3000 + never; i++) sink++; }
APART void step(int i) { sink = i; /*STEP*/ }
int main(void) { for (int i = 0; i < 50000 + never; i++) step(i); other(); /*MAIN*/ }
"""


def summary(path):
    """The largest count and the hot threshold."""
    text = tools.run("llvm-profdata", "show", "--detailed-summary", path).stdout
    largest = max(map(int, re.findall(r"Maximum .* count: (\d+)", text)))
    return largest, int(re.search(r"count >= (\d+) account for 99(\.0*)? ?(%|percent)", text)[1])


def test_an_empty_list_does_not_borrow_the_length_of_a_full_one(tmp_path):
    old = """template <class T> struct List {
      struct Node { Node *next; T value; } *head = 0;
      APART void push(T value) { head = new Node{head, value}; }
      APART ~List() { while (Node *node = head) { head = node->next; delete node; } }
    };
    APART int visit(int i) { /*NEW*/ return i % 3 ? sink : 0; }
    int main() { List<int> all; for (int i = 0; i < 9000; i++) all.push(visit(i)); }"""
    new = old.replace("/*NEW*/", "List<char> none;")
    edit = Edit(tmp_path, {"a.cpp": old}, {"a.cpp": new})
    assert summary(edit.output) == summary(edit.fresh)
    assert overlap(edit.output, edit.fresh) >= overlap(edit.stale, edit.fresh)


def test_many_new_calls_do_not_multiply_the_trips_of_an_old_loop(tmp_path):
    old = "APART void clear(int n) { /*CHECK*/ while (n--) sink++; }"
    old += BUSY.replace("/*MAIN*/", "clear(40000 + never);")
    edit = Edit(tmp_path, old, old.replace("/*CHECK*/", CHECK).replace("/*STEP*/", "clear(never);"))
    assert summary(edit.output)[0] <= 2 * summary(edit.fresh)[0]


@pytest.fixture(scope="module")
def new_loops(tmp_path_factory):
    """A hot function gains a call to a new one, whose loop nest only the predictor can judge."""
    added = """APART void scan(int n) {
      for (int a = 0; a < n; a++) for (int b = 0; b < sink; b++) if (b & never) putchar(b);
      if (never) perror(0); else sink = n;
    }"""
    new = added + BUSY.replace("/*STEP*/", "scan(never);")
    return Edit(tmp_path_factory.mktemp("new_loops"), BUSY, new)


def test_predicted_loops_do_not_raise_the_hot_threshold(new_loops):
    assert summary(new_loops.output)[0] == summary(new_loops.stale)[0]
    assert summary(new_loops.output)[1] <= summary(new_loops.stale)[1] == 3000
    assert new_loops.report.hot_guesses == ["scan"]


def test_the_shares_are_those_of_the_counts_written(new_loops):
    total = {name: sum(record.counters) for name, record in new_loops.refreshed.items()}
    kept = sum(total[name] for name in new_loops.report.named(Outcome.KEPT))
    shares = new_loops.report.shares
    assert shares.kept == pytest.approx(100 * kept / sum(total.values()))
    assert 0 < shares.guessed <= 100 * total["scan"] / sum(total.values())
    assert sum(shares) == pytest.approx(100)


def test_the_command_prints_the_shares_and_fails_beyond_a_limit(new_loops, tmp_path, capsys):
    output = tmp_path / "out"
    command = [
        "refresh",
        new_loops.stale,
        "--old",
        new_loops.old.folder,
        "--new",
        new_loops.new.folder,
    ]
    command = [*map(str, command), "--method", "llvm", "-o", str(output)]
    assert main([*command, "--max-guessed", "0.1"]) == 1
    assert "more than 0.1% of the counts are guessed" in capsys.readouterr().err
    with pytest.raises(HotorderError, match="less than 99% of the counts are kept"):
        again(new_loops, output, min_kept=99)
    assert not output.exists()
    assert main([*command, "--max-guessed", "60", "--min-kept", "20"]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"[\d.]+% kept, [\d.]+% carried, [\d.]+% guessed\n", printed)
    assert "hot by a guess: scan" in printed


@pytest.mark.parametrize(
    ("linkage", "call"),
    [
        ("static", "atexit(finish);"),
        ("", 'void (*found)(void) = dlsym(0, "finish"); found();'),
    ],
)
def test_a_function_that_is_now_called_through_a_pointer_keeps_its_entries(tmp_path, linkage, call):
    old = f"""#include <dlfcn.h>
    {linkage} APART void finish(void) {{ /*CHECK*/ for (int i = 0; i < 7000 + never; i++) sink++; }}
    int main(void) {{ finish(); }}"""
    new = old.replace("/*CHECK*/", CHECK).replace("{ finish(); }", f"{{ {call} }}")
    edit = Edit(tmp_path, old, new, ["-O2", "-rdynamic", "-Qunused-arguments"])
    assert edit.refreshed["finish"] == edit.truth["finish"]


def test_a_guessed_call_neither_adds_to_a_measured_function_nor_takes_from_it(tmp_path):
    old = """static APART void run(void) { /*CHECK*/ for (int i = 0; i < 900 + never; i++) sink++; }
    static APART void walk(void) { /*CHECK*/ for (int i = 0; i < 400 + never; i++) putchar(i); }
    /*NEW*/
    int main(void) { run(); walk(); }"""
    added = """APART void either(int which) { if (which > 5) { run(); return; }
      perror("1"); if (which == 0) walk(); }"""
    new = old.replace("/*CHECK*/", CHECK).replace("/*NEW*/", added)
    edit = Edit(tmp_path, old, new.replace("run(); walk(); }", "run(); either(never); }"))
    assert [edit.refreshed[f] for f in ("run", "walk")] == [edit.truth[f] for f in ("run", "walk")]


def test_an_unchanged_function_that_is_no_longer_inlined_is_not_left_cold(tmp_path):
    old = """int tick(int i) { return i * sink; }
    int main(void) { for (int i = 0; i < 800 + never; i++) sink = tick(i); }"""
    edit = Edit(tmp_path, old, "APART " + old)
    assert edit.refreshed["tick"] == edit.truth["tick"]


def test_new_code_in_a_hot_loop_leaves_the_loop_measured_and_is_not_hot(tmp_path):
    new = BUSY.replace(
        "step(i);", "{ if (never) for (int k = 0; k < i; k++) putchar(k);\nstep(i); }"
    )
    edit = Edit(tmp_path, BUSY, new)
    assert summary(edit.output) == summary(edit.fresh)
    assert edit.report.shares.guessed < 1
    assert not edit.report.hot_guesses


def test_an_edit_without_new_code_has_no_hot_guess(tmp_path):
    report = Edit(tmp_path, OLD, OLD.replace("/*LOOP*/", CHECK)).report
    assert not report.hot_guesses
    assert report.shares.guessed == 0
