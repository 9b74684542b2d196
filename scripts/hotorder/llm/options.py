"""The `llm` section of the configuration. config/config.yaml explains each key."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from hotorder.core.errors import HotorderError


@dataclass(frozen=True)
class Service:
    """A model behind an OpenAI-compatible endpoint. The key is never part of the configuration."""

    endpoint: str
    model: str
    cache: str
    max_requests: int
    max_tokens: int
    prompt_tokens: int
    reply_tokens: int
    concurrency: int
    retries: int
    seconds: int

    @classmethod
    def of(cls, section: Mapping[str, Any]) -> Self:
        """Numbers may be text, which is how `--config` passes those within a section."""
        convert: dict[str, Any] = {field.name: field.type for field in fields(cls)}
        return cls(**{name: kind(section[name]) for name, kind in convert.items()})


def model_name(section: Mapping[str, Any]) -> str:
    """What the tables call the model that answers, or '' if there is none."""
    if section["recorded"] and section["endpoint"]:
        raise HotorderError("config: llm: set either endpoint or recorded, not both")
    if section["recorded"]:
        return "GPT-4o, as recorded by the authors"
    if bool(section["endpoint"]) != bool(section["model"]):
        raise HotorderError("config: llm: set both endpoint and model, or neither")
    return section["model"] or ""
