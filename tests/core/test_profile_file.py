import json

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
