"""The YAML files that users write."""

from pathlib import Path
from typing import Any

import jsonschema
import yaml

from hotorder.core.errors import HotorderError


class _AsWritten(yaml.CSafeLoader):
    """Every scalar is text, where YAML would make 8 of `010`, 1.1 of `1.10` and False of `no`."""

    yaml_implicit_resolvers = {"<": yaml.CSafeLoader.yaml_implicit_resolvers["<"]}  # noqa: RUF012


def read_yaml(path: Path, schema: Path | None = None) -> Any:
    """In a file with a `schema`, which is one that users write, all values are text."""
    try:
        document = yaml.load(path.read_bytes(), _AsWritten if schema else yaml.CSafeLoader)
    except OSError as error:
        raise HotorderError(f"{path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise HotorderError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if schema:
        check(document, schema, str(path))
    return document


def check(document: Any, schema: Path, name: str) -> None:
    """Refuse a document that does not fit `schema`, naming the key. A misspelt one comes first."""
    errors = jsonschema.Draft202012Validator(read_yaml(schema)).iter_errors(document)
    if error := min(errors, key=lambda e: e.validator != "additionalProperties", default=None):
        where = ".".join(map(str, error.absolute_path))
        raise HotorderError(": ".join(filter(None, [name, where, error.message])))
