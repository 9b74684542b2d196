"""Downloads. Each is checked against its SHA-256, and appears whole or not at all."""

import hashlib
import http.client
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.core.files import replacing
from hotorder.experiment.documents import read_yaml

TIMEOUT = 120


def fetch_archive(folder: Path, package: str, version: str, sha256: str) -> None:
    """Unpack a source archive from pip's configured index, running none of its code."""
    import unearth

    query = [sys.executable, "-m", "pip", "config", "get", "global.index-url"]
    index = (
        os.environ.get("PIP_INDEX_URL")
        or subprocess.run(query, capture_output=True, text=True).stdout
    )
    finder = unearth.PackageFinder(
        index_urls=index.split(), no_binary=[":all:"], ignore_compatibility=True
    )
    with tempfile.TemporaryDirectory() as downloads, replacing(folder) as draft:
        found = finder.find_best_match(f"{package}=={version}", allow_yanked=True).best
        if found is None:
            raise HotorderError(f"the package index has no source archive of {package} {version}")
        try:
            finder.download_and_unpack(found.link, draft, downloads, hashes={"sha256": [sha256]})
        except (unearth.HashMismatchError, unearth.UnpackError) as error:
            raise HotorderError(f"{package} {version}: {' '.join(str(error).split())}") from None


def fetch_cbench(release: Path, folder: str) -> None:
    """Unpack the archives that `release` lists into `folder`, unless that is there already."""
    if Path(folder).exists():
        print(f"{folder} is there already, and is left as it is", file=sys.stderr)
        return
    listing = read_yaml(release, Path(__file__).with_name("fetch.schema.yaml"))
    with replacing(Path(folder)) as draft:
        for name, sha256 in listing["archives"].items():
            archive = draft.with_name("archive")
            download(listing["url"] + name, archive, sha256)
            try:
                with tarfile.open(archive) as tar:
                    tar.extractall(draft, filter="data")
            except tarfile.TarError as error:
                raise HotorderError(f"cannot unpack {name}: {str(error).splitlines()[0]}") from None


def download(url: str, path: Path, sha256: str | None = None) -> None:
    with replacing(path) as draft, draft.open("w+b") as file:
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT) as response:
                shutil.copyfileobj(response, file)
                if file.tell() < int(response.headers.get("Content-Length", 0)):
                    raise http.client.IncompleteRead(b"")
        except http.client.IncompleteRead:
            raise HotorderError(f"cannot download {url}: the transfer was cut off") from None
        except (OSError, http.client.HTTPException) as error:
            raise HotorderError(f"cannot download {url}: {error}") from None
        file.seek(0)
        found = hashlib.file_digest(file, "sha256").hexdigest()
        if sha256 and found != sha256:
            raise HotorderError(f"{url} has the SHA-256 {found}, not {sha256}")
