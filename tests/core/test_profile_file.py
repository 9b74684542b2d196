import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hotorder import api
from hotorder.core.profile import align
from support import draw, named, profiles

# As the first release wrote it. Every later one must read it: never edit it, add another.
VERSION_1 = """{"format": "hotorder-profile", "version": 1, "functions": {"f": {
 "fingerprint": "659cf0e187c43412", "entry": "top",
 "blocks": {"top": 5, "left": 4, "end": 5},
 "edges": {"top": {"left": 4, "end": 1}, "left": {"end": 4}}}}}"""


@given(profiles(st.integers(0, 2**64) | st.floats(0, 1e300)), st.text())
def test_round_trip(tmp_path_factory, profile, name):
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    api.save({name: profile}, path)
    loaded = api.load(path)[name]
    assert (named(loaded), loaded.edges) == (named(profile), profile.edges)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_however_it_was_saved(tmp_path, encoding):
    text = json.dumps(json.loads(VERSION_1), sort_keys=True, indent=2)
    (tmp_path / "p.json").write_text(text, encoding, newline="\r\n")
    profile = align(api.load(tmp_path / "p.json"), {"f": draw("top>left>end top>end")}, "")["f"]
    assert (profile.blocks, profile.edges) == ([5, 4, 5], {(0, 1): 4, (0, 2): 1, (1, 2): 4})


@pytest.mark.parametrize(
    ("counts", "kind", "scope", "blocks", "ranking"),
    [
        ((5, 4, 1), "unstated", "run", [5, 4, 5], [5, 4, 5]),
        ((1.0, 0.75, 0.25), "predicted", "call", [1, 0.75, 1], [1, 0.75, 1]),
        ((0.001, 0.0006, 0.0004), "unstated", "run", [0, 0, 0], [0.001, 0.0006, 0.001]),
    ],
)
def test_what_version_1_said_by_its_numbers_is_now_spelt_out(
    tmp_path, counts, kind, scope, blocks, ranking
):
    numbers = dict(zip("541", counts, strict=True))
    start, end = VERSION_1.split('"blocks"')
    end = re.sub(r"\d", lambda digit: str(numbers[digit[0]]), end)
    (path := tmp_path / "p.json").write_text(f'{start}"blocks"{end}')
    for _ in ("as version 1", "as saved again"):
        found = api.load(path)["f"]
        assert (found.kind, found.scope) == (kind, scope)
        assert (found.blocks, found.ranking) == (blocks, ranking)
        api.save({"f": found}, path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("}}}}}", "", "not a hotorder profile"),
        ('"version": 1', '"version": 99', "format version 99"),
        ('"top": 5', '"top": -5', "'f': -5 is not a count"),
        ('"top": 5', '"top": NaN', "nan is not a count"),
        ('"top": 5', '"top": "5"', "'5' is not a count"),
        ('"left": 4, "end": 1', '"left": 4', "fingerprint"),
        ('"blocks"', '"bloks"', "lacks 'blocks'"),
    ],
)
def test_damage_is_named(tmp_path, old, new, message):
    (tmp_path / "p.json").write_text(VERSION_1.replace(old, new))
    with pytest.raises(api.HotorderError, match=message):
        api.load(tmp_path / "p.json")
