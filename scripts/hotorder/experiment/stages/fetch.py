"""Downloads. Each is checked against its SHA-256, and appears whole or not at all."""

import hashlib
import http.client
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from typing import cast

import tenacity

from hotorder.core.errors import HotorderError
from hotorder.core.files import replacing
from hotorder.experiment.yaml_files import read_yaml

TIMEOUT = 120
ATTEMPTS = 5
TRANSIENT_STATUSES = {408, 429, *range(500, 600)}


class Unavailable(HotorderError):
    """A failure of the server or the network, which may pass."""


_retried = tenacity.retry(
    retry=tenacity.retry_if_exception_type(Unavailable),
    stop=tenacity.stop_after_attempt(ATTEMPTS),
    wait=tenacity.wait_exponential(multiplier=0.5),
    reraise=True,
)


@_retried
def fetch_archive(folder: Path, package: str, version: str, sha256: str) -> None:
    """Unpack a source archive from pip's configured index, running none of its code."""
    import httpx2
    import unearth

    finder = unearth.PackageFinder(
        index_urls=_index_urls(), no_binary=[":all:"], ignore_compatibility=True
    )
    # unearth takes a page that it cannot get for an empty one, so the answers are noted here.
    answers: list[httpx2.Response] = []
    session = cast(httpx2.Client, finder.session)
    session.timeout, session.event_hooks = httpx2.Timeout(TIMEOUT), {"response": [answers.append]}
    problem = f"cannot download {package} {version}: the package index"
    with session, tempfile.TemporaryDirectory() as downloads, replacing(folder) as draft:
        try:
            if found := finder.find_best_match(f"{package}=={version}", allow_yanked=True).best:
                hashes = {"sha256": [sha256]}
                finder.download_and_unpack(found.link, draft, downloads, hashes=hashes)
                return
            fault = f"the package index has no source archive of {package} {version}"
        except httpx2.RequestError as error:
            raise Unavailable(f"{problem} gave no whole answer: {error}") from None
        except (unearth.HashMismatchError, unearth.UnpackError) as error:
            fault = f"{package} {version}: {' '.join(str(error).split())}"
        if not answers and not found:
            raise HotorderError(f"{problem} was not asked, as its address is not https")
        if answers and answers[-1].is_error and (status := answers[-1].status_code) != 404:
            raise _error_for(status)(f"{problem} answered {status} {answers[-1].reason_phrase}")
        raise HotorderError(fault)


def _index_urls() -> list[str]:
    query = [sys.executable, "-m", "pip", "config", "get", "global.index-url"]
    return (
        os.environ.get("PIP_INDEX_URL")
        or subprocess.run(query, capture_output=True, text=True).stdout
    ).split()


def _error_for(status: int) -> type[HotorderError]:
    return Unavailable if status in TRANSIENT_STATUSES else HotorderError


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


@_retried
def download(url: str, path: Path, sha256: str | None = None) -> None:
    with replacing(path) as draft, draft.open("w+b") as file:
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT) as response:
                shutil.copyfileobj(response, file)
                if file.tell() < int(response.headers.get("Content-Length", 0)):
                    raise http.client.IncompleteRead(b"")
        except http.client.IncompleteRead:
            raise Unavailable(f"cannot download {url}: the transfer was cut off") from None
        except urllib.error.HTTPError as error:
            with error:
                raise _error_for(error.code)(f"cannot download {url}: {error}") from None
        except (OSError, http.client.HTTPException) as error:
            raise Unavailable(f"cannot download {url}: {error}") from None
        file.seek(0)
        found = hashlib.file_digest(file, "sha256").hexdigest()
        if sha256 and found != sha256:
            raise HotorderError(f"{url} has the SHA-256 {found}, not {sha256}")
