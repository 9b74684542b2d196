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


def test_a_small_recursive_function_is_known_by_its_call(tmp_path):
    old = """static APART int tree(int n) {
      if (n < 2) return sink;
      return tree(n / 2) * tree(n - n / 2) / 3;
    }\n"""
    old += MAIN % "sink = tree(i);"
    edit = Edit(tmp_path, old, old.replace("tree", "halves"))
    assert edit.outcomes["halves"] is Outcome.RENAMED
    assert edit.is_exact


def test_cases_that_differ_only_in_a_value_change_places(tmp_path):
    cases = ["case 1: v = i; break;", "case 2: v = n; break;", "case 9: v = 4; break;"]
    text = MAIN % "int n = sink, v = 0;\nswitch (i * i %% 14) {\n%s\n}\nsink = v;"
    old, new = (text % "\n".join(order) for order in (cases, cases[::-1]))
    assert Edit(tmp_path, old, new).is_exact
