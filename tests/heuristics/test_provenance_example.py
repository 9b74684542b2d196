"""The worked example of docs/provenance.md shows what a real run gives."""

import re

from hotorder import api
from support import ROOT


def counts(profiles, blocks):
    by_name = dict(zip(profiles["scan"].graph.blocks, profiles["scan"].blocks, strict=True))
    return [by_name[block] for block in blocks]


def test_the_counts_on_the_page_are_those_of_a_real_run(shop):
    page = (ROOT / "docs/provenance.md").read_text()
    picture = (ROOT / "docs/provenance-example.svg").read_text()
    [source] = re.findall(r"(?ms)^```c\n(.*?)^```", page)
    reference, target = (shop.build(source, level, "scan.c") for level in ("O0", "O2"))
    profiles = api.profile(reference)[0]

    blocks, measured = zip(*re.findall(r">(bb\d*): (\d+)<", picture), strict=True)
    assert counts(profiles, blocks) == [*map(int, measured)]

    rows = re.findall(r"(?m)^\| `(bb\d*)` \|.*\| (\d+) \| (\d+) \|$", page)
    blocks, projected, true = zip(*rows, strict=True)
    assert set(blocks) == set(re.findall(r">(bb\d*)<", picture))
    assert counts(api.project(reference, profiles, target), blocks) == [*map(int, projected)]
    assert counts(api.profile(target)[0], blocks) == [*map(int, true)]
