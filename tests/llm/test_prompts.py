import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hotorder import api
from hotorder.core.cfg import Detail
from hotorder.llm.answers import Status, judge, judge_text
from hotorder.llm.prompts import Question
from hotorder.llvm.read import read_module

SUM = "int sum(int n) { int s = 0; while (n--) s += n % 7; return s; }\n"
MAIN = "int main(void) { return sum(41) < 0; }\n"


def test_a_projection_shows_both_builds_and_the_counts_of_the_first(shop):
    first, second = shop.build(SUM + MAIN), shop.build(SUM + MAIN, "O1")
    old, new = (read_module(path, Detail.TEXT)["sum"] for path in (first, second))
    prompt = Question(new, (old, api.profile(first, [])[0]["sum"])).prompt()
    entry, header, body, _ = old.blocks
    assert len(re.findall(r"(?m)^define .*@sum\(", prompt)) == 2
    for line in (f"{entry}: 1", f"{header}: 42", f"{body}: 41", f"{body} -> {header}: 41"):
        assert line in prompt.splitlines()
    assert re.findall(r'"(.+?)"', re.search(r"to rank are (.*)", prompt)[1]) == list(new.blocks)


def test_a_function_gives_one_prompt_in_any_program(shop):
    other = "\n\n__attribute__((cold)) void first(void) {}\n"
    one, two = (read_module(shop.build(text), Detail.TEXT)["sum"] for text in (SUM, other + SUM))
    assert one.text != two.text
    assert Question(one).prompt() == Question(two).prompt()


def test_each_fault_of_a_ranking_is_named():
    answer = judge(["b", "x", "b", "a"], ["a", "b", "c"])
    assert answer[:4] == (Status.WRONG_BLOCKS, ["c"], ["b"], ["x"])


@given(st.lists(st.sampled_from("abcx"), max_size=4))
def test_exactly_the_permutations_are_valid(ranking):
    answer = judge(ranking, "abc")
    assert (answer.status is Status.VALID) == (sorted(ranking) == list("abc"))
    if answer.status is Status.VALID:
        counts = dict(zip("abc", answer.counts("abc"), strict=True))
        assert sorted(counts, key=counts.get, reverse=True) == ranking


@pytest.mark.parametrize(
    "text",
    ["", "Sure!", '["a"]', "{}", '{"ranking": "a"}', '{"ranking": [["a"]]}', "[" * 99_999],
    ids=range(7),
)
def test_a_reply_outside_the_schema_is_malformed(text):
    assert judge_text(text, ["a"]).status is Status.MALFORMED
