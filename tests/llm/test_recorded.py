import hashlib
import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hotorder.core.errors import HotorderError
from hotorder.experiment.stages.fetch_recorded import fetch_recorded
from hotorder.llm import recorded
from hotorder.llm.answers import Status
from support import draw


def record(name="f", blocks="a, b, c", ranking="bca", exceed=False):
    about = {"funcName": name, "originalSet": blocks, "exceed": exceed, "discrepancy": False}
    return {"benchmarkInfo": about, "bbOrderByHotness": [{"name": n} for n in ranking]}


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, Status.VALID),
        ({"blocks": "a,c,b"}, Status.VALID),
        ({"name": "g"}, Status.UNRECORDED),
        ({"blocks": "a, b, c, d"}, Status.OTHER_BUILD),
        ({"ranking": "bc"}, Status.WRONG_BLOCKS),
        ({"ranking": "", "exceed": True}, Status.TOO_LONG),
    ],
)
def test_a_recording_counts_only_for_the_same_blocks(tmp_path, change, status):
    path = tmp_path / "p.json"
    path.write_text(json.dumps([record(**change)], indent=1), "utf-8-sig", newline="\r\n")
    assert recorded.replay(recorded.read(path), draw("a>b>c")).status is status


@pytest.mark.parametrize("text", ["", "[{}]", "[1]", '{"a": 1}', json.dumps([record(blocks=3)])])
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "p.json").write_text(text)
    with pytest.raises(HotorderError, match=r"p\.json"):
        recorded.read(tmp_path / "p.json")


def test_the_download_is_whole_and_checked_or_absent(shop, serve):
    levels = ["o0", "o1", "o2", "o3"]
    names = [f"Profile_Prediction/LLM_Reports/{new}/p.json" for new in levels] + [
        f"Profile_Projection/LLM_Reports/{old}_profile/{new}/p_{new}_projection.json"
        for old in levels
        for new in levels
    ]
    served = [shop.write(f"site/{name}", name) for name in [*names, "other.json"]]
    handler = partial(SimpleHTTPRequestHandler, directory=shop.folder / "site")
    port = serve(ThreadingHTTPServer(("127.0.0.1", 0), handler)).server_port
    listing = "".join(f"{hashlib.sha256(n.encode()).hexdigest()}  {n}\n" for n in names)
    sha256 = hashlib.sha256(listing.encode()).hexdigest()
    release = shop.write("release.yaml", f"url: http://127.0.0.1:{port}/\nsha256: {sha256}")
    programs, folder = shop.write("programs.csv", "program\np\n"), shop.folder / "recorded"
    fetch = partial(fetch_recorded, release, programs, str(folder))

    served[7].unlink()
    with pytest.raises(HotorderError, match="404"):
        fetch()
    served[7].write_text("changed")
    with pytest.raises(HotorderError, match="SHA-256"):
        fetch()
    assert not folder.exists()

    served[7].write_text(names[7])
    fetch()
    assert sorted(path.read_text() for path in folder.rglob("*.json")) == names
    (folder / names[0]).write_text("mine")
    fetch()
    assert (folder / names[0]).read_text() == "mine"
