"""Downloads from a server on the loopback interface."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
import yaml

from hotorder.core.errors import HotorderError
from hotorder.experiment.stages.fetch import ATTEMPTS, fetch_archive, fetch_cbench
from support import snakemake


def archive(name, content):
    packed, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


FILES = {
    "code": archive("program/src/_ccc_info_datasets", b"0"),
    "data": archive("data/1.txt", b"one"),
    "text": b"no archive",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name, _, fault = self.path[1:].partition("-")
        if fault == "absent":
            return self.send_error(404)
        body = FILES[name][::-1] if fault == "changed" else FILES[name]
        self.send_response(200)
        if fault == "chunk":
            self.send_header("Transfer-Encoding", "chunked")
            body = b"%x\r\n" % len(body) + body
        else:
            self.send_header("Content-Length", len(body))
        self.end_headers()
        return self.wfile.write(body[:50] if fault in ("cut", "chunk") else body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=lambda _: None))


@pytest.fixture
def release(shop, monkeypatch):
    """Writes the list of a release whose second archive is the one named."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def write(second):
        sums = {n: hashlib.sha256(FILES[n.partition("-")[0]]).hexdigest() for n in ("code", second)}
        listing = {"url": f"http://127.0.0.1:{server.server_port}/", "archives": sums}
        return shop.write("release.yaml", yaml.safe_dump(listing))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield write
        server.shutdown()


def test_a_good_download_lands_in_the_folder_named(release, tmp_path):
    config = [f"cbench_release={release('data')}", "cbench=my copy"]
    snakemake(tmp_path, "fetch_cbench", "--config", *config)
    assert (tmp_path / "my copy/data/1.txt").read_text() == "one"
    assert sorted(path.name for path in (tmp_path / "my copy").iterdir()) == ["data", "program"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("data-changed", "data-changed has the SHA-256"),
        ("data-cut", "data-cut: the transfer was cut off"),
        ("data-chunk", "data-chunk: the transfer was cut off"),
        ("data-absent", "404"),
        ("text", "cannot unpack text"),
    ],
)
def test_a_bad_download_leaves_nothing(release, tmp_path, second, message):
    with pytest.raises(HotorderError, match=message):
        fetch_cbench(release(second), str(tmp_path / "resources/cBench"))
    assert not list((tmp_path / "resources").iterdir())


def test_a_copy_that_is_there_is_left_alone(release, shop):
    mine = shop.write("cBench/data/1.txt", "mine")
    fetch_cbench(release("data"), str(shop.folder / "cBench"))
    assert mine.read_text() == "mine"


SDIST = archive("lib-1.0/lib.c", b"int i;")


class Index(Handler):
    """A package index that answers with the server's `faults` for a page or a file first."""

    def do_GET(self):
        kind = "file" if self.path.endswith(".tar.gz") else "page"
        fault = self.server.faults[kind].pop() if self.server.faults.get(kind) else 200
        body = SDIST if kind == "file" else b'<a href="/lib-1.0.tar.gz">lib-1.0.tar.gz</a>'
        if fault != "dropped":
            self.send_response(200 if fault == "cut" else fault)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body[:20] if fault == "cut" else body)


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    def run(faults):
        server.faults = faults
        fetch_archive(tmp_path / "lib", "lib", "1.0", hashlib.sha256(SDIST).hexdigest())

    with HTTPServer(("127.0.0.1", 0), Index) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}/simple")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield run
        server.shutdown()


@pytest.mark.parametrize("kind", ["page", "file"])
def test_a_passing_fault_of_the_index_is_retried(fetch, tmp_path, kind):
    fetch({kind: [503, "dropped", "cut", 429]})
    assert (tmp_path / "lib/lib.c").read_text() == "int i;"


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"page": [503] * ATTEMPTS}, "lib 1.0: the package index answered 503 Service Unavailable"),
        ({"file": [502] * ATTEMPTS}, "answered 502"),
        ({"page": ["dropped"] * ATTEMPTS}, "gave no whole answer: Server disconnected"),
        ({"page": [403]}, "answered 403"),
        ({"page": [404]}, "has no source archive of lib 1.0"),
    ],
)
def test_a_lasting_fault_of_the_index_is_named(fetch, tmp_path, faults, message):
    with pytest.raises(HotorderError, match=message):
        fetch(faults)
    assert not list(tmp_path.iterdir())
