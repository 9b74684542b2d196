"""The YAML files that users write."""

from pathlib import Path
from typing import Any

import jsonschema
import yaml

from hotorder.core.errors import HotorderError


def read_yaml(path: Path, schema: Path | None = None) -> Any:
    try:
        document = yaml.load(path.read_bytes(), yaml.CSafeLoader)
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
