"""Replies that were paid for: one JSON file each, named by model and prompt."""

import hashlib
import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.core.files import write_text
from hotorder.llm.answers import Status
from hotorder.llm.options import Service
from hotorder.llm.prompts import ROLE, SCHEMA

FORMAT = "hotorder-reply"
VERSION = 1


class Reply(NamedTuple):
    """What a server sent, before it is judged."""

    text: str = ""
    failure: Status | None = None
    tokens: int = 0
    """Of the prompt and the reply together."""


class Cache:
    """The replies of one model. One that met a limit holds only while that limit is unchanged."""

    def __init__(self, service: Service) -> None:
        self._folder, self._model = Path(service.cache).expanduser(), service.model
        self._limits: dict[Status | None, list[int]] = {
            Status.CUT_OFF: [service.reply_tokens],
            Status.TOO_LONG: [service.reply_tokens, service.prompt_tokens],
        }

    def path(self, prompt: str) -> Path:
        request = json.dumps([self._model, ROLE, prompt, SCHEMA])
        return self._folder / f"{hashlib.sha256(request.encode()).hexdigest()}.json"

    def require_writable(self) -> None:
        """To be called before anything is paid for."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise HotorderError(f"llm.cache: {self._folder}: {error.strerror}") from None

    def save(self, path: Path, reply: Reply) -> None:
        record = {"format": FORMAT, "version": VERSION, "model": self._model}
        record |= {"limits": self._limits.get(reply.failure), **reply._asdict()}
        write_text(path, json.dumps(record, indent=1) + "\n")

    def load(self, path: Path) -> Reply | None:
        if not path.exists():
            return None
        try:
            record = json.loads(path.read_bytes())
            if (version := record["version"]) != VERSION:
                raise HotorderError(
                    f"{path} has format version {version!r}; this release reads {VERSION}"
                )
            failure = Status(record["failure"]) if record["failure"] else None
            reply = Reply(str(record["text"]), failure, record["tokens"])
            return reply if record["limits"] == self._limits.get(failure) else None
        except ValueError, KeyError, TypeError:
            raise HotorderError(f"{path} is damaged; delete it to ask again") from None
