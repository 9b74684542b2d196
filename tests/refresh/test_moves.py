"""Edits that move code, or change its text and not its behaviour."""

import re

from edits import Edit
from hotorder.api import Outcome

BODY = """for (int k = 0; k < n % 40; k++) {
    if (k % 7 == 1) putchar(k);
    for (int j = k; j % 5; j++) sink += j;
  }"""
MAIN = "int main(void) { for (int i = 0; i < 300 + never; i++) {\n%s\n} }"


def counters(records):
    return {name: record.counters for name, record in records.items()}


def test_a_function_that_is_inlined_by_hand_under_other_names(tmp_path):
    old = f"static APART void spin(int n) {{\n{BODY}\n}}\n" + MAIN % "spin(i);"
    new = MAIN % re.sub(r"\b[kj]\b", r"my_\g<0>", BODY).replace("n %", "i %")
    assert Edit(tmp_path, old, new).is_exact


def test_an_inlined_function_that_is_now_called_through_a_pointer(tmp_path):
    spin = f"static void spin(int n) {{\n{BODY}\n}}\n"
    new = spin + "void (*hook)(int) = spin;\n" + MAIN % "hook(i);"
    edit = Edit(tmp_path, spin + MAIN % "spin(i);", new)
    assert counters(edit.refreshed) == counters(edit.truth)


def test_a_small_recursive_function_that_is_renamed_is_found_by_its_call_site(tmp_path):
    old = """static APART int tree(int n) {
      if (n < 2) return sink;
      return tree(n / 2) * tree(n - n / 2) / 3;
    }\n"""
    old += MAIN % "sink = tree(i);"
    edit = Edit(tmp_path, old, old.replace("tree", "halves"))
    assert edit.outcomes["halves"] is Outcome.RENAMED
    assert edit.is_exact


def test_similar_cases_change_places(tmp_path):
    cases = [f'case {n}: printf("%d", i + {n}); sink = i; break;' for n in (0, 1, 2, 4, 8, 9, 11)]
    text = MAIN % "switch (i * i * i / 2 %% 14) {\n%s\n}"
    old, new = (text % "\n".join(order) for order in (cases, cases[::-1]))
    assert Edit(tmp_path, old, new).is_exact


def test_cases_that_only_choose_a_value_go_by_their_constants(tmp_path):
    text = (
        MAIN
        % """int v = sink;
    switch (i * i %% 97) {
      case 1: v = 30; break;
      case 4: v = 11; break;
      case 49: %s v = 7; break;
      case 88: v = 64; break;
    }
    sink = v;"""
    )
    assert Edit(tmp_path, text % "", text % "\nif (never) abort();\n").is_exact
