"""The YAML files that users write."""

import sys
from pathlib import Path
from typing import Any

import yaml

from hotorder.core.errors import HotorderError


class _AsWritten(yaml.CSafeLoader):
    """Every scalar is text, where YAML would make 8 of `010`, 1.1 of `1.10` and False of `no`."""

    yaml_implicit_resolvers = {"<": yaml.CSafeLoader.yaml_implicit_resolvers["<"]}  # noqa: RUF012


def read_yaml(path: Path, schema: Path | None = None) -> Any:
    """In a file with a `schema`, which is one that users write, all values are text."""
    try:
        text = path.read_bytes()
        _refuse_repeated_keys(yaml.compose(text, _AsWritten), path, set())
        document = yaml.load(text, _AsWritten if schema else yaml.CSafeLoader)
    except OSError as error:
        raise HotorderError(f"{path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise HotorderError(f"{path} is not valid YAML: {cause}") from None
    if schema and document is None:
        raise HotorderError(f"{path} is empty")
    if schema:
        check(document, schema, str(path))
    return document


def _refuse_repeated_keys(node: yaml.Node | None, path: Path, seen: set[yaml.Node]) -> None:
    """PyYAML would keep the last of them. A key may still override one that `<<` merges in."""
    if not isinstance(node, yaml.CollectionNode) or node in seen:
        return
    seen.add(node)
    lines: dict[str, int] = {}
    for child in node.value:
        if isinstance(node, yaml.MappingNode):
            key, child = child
            if (name := str(key.value)) in lines and name != "<<":
                raise HotorderError(
                    f"{path}, line {key.start_mark.line + 1}: the key {name!r} "
                    f"is given twice, first on line {lines[name]}"
                )
            lines[name] = key.start_mark.line + 1
        _refuse_repeated_keys(child, path, seen)


def check(document: Any, schema: Path, name: str) -> None:
    """Refuse a document that does not fit `schema`, naming the key. A misspelt one comes first."""
    # jsonschema imports this optional checker of IRIs if it finds it, which takes 1.4 s of each
    # job. JupyterLab installs it, and our schemas have no IRI. None makes its import fail.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    import jsonschema

    errors = jsonschema.Draft202012Validator(read_yaml(schema)).iter_errors(document)
    if error := min(errors, key=lambda e: e.validator != "additionalProperties", default=None):
        where = ".".join(map(str, error.absolute_path))
        raise HotorderError(": ".join(filter(None, [name, where, error.message])))
