"""Following source lines through edits, against the edits that were made."""

from hypothesis import given
from hypothesis import strategies as st

from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.listing import Listing
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View
from hotorder.match.edited_lines import GONE, SourceEdits


def function(texts, first):
    """One block for each line."""
    lines = [(0, number, f"line {text}", f"{text}") for number, text in enumerate(texts, first)]
    locations = [(i, 1, 0, 1, None, "") for i in range(len(lines))]
    bodies = [[("store", "", i)] for i in range(len(lines))]
    listing = Listing([("f", "", "a.c")], first, lines, locations, bodies)
    return Instrumented("f", (), (), FunctionKey("f", 0), View.IR, listing)


@given(st.lists(st.integers(), min_size=1, max_size=30, unique=True), st.data())
def test_each_line_that_is_left_gets_its_new_number(old, data):
    new = [text for text in old if text == old[0] or data.draw(st.booleans())]
    new.insert(data.draw(st.integers(0, len(new))), "inserted")
    before, after = function(old, 10), function(new, data.draw(st.integers(1, 50)))
    edits = SourceEdits([before.listing], [after.listing], same_clang=True)
    numbers = {text: number for _, number, text, _ in after.listing.lines}
    moved = {text: number for _, number, text, _ in edits.applied(before).listing.lines}
    assert {text: n for text, n in moved.items() if text in numbers} == {
        text: n for text, n in numbers.items() if text != "line inserted"
    }
    assert all(n > GONE or n not in numbers.values() for t, n in moved.items() if t not in numbers)
    assert edits.new_blocks(after) <= {new.index("inserted")}


def test_a_block_is_new_if_its_line_is():
    before, after = function("abc", 1), function("axbc", 1)
    assert SourceEdits([before.listing], [after.listing], same_clang=True).new_blocks(after) == {1}
