"""The profile file: JSON with a format version. docs/profiles.md describes it."""

import json
import math
from pathlib import Path
from typing import Any

from hotorder.core.cfg import Graph
from hotorder.core.errors import HotorderError
from hotorder.core.files import write_text
from hotorder.core.profile import Profile, Profiles

FORMAT = "hotorder-profile"
VERSION = 1


def save(profiles: Profiles, path: Path) -> None:
    """Write `profiles` to `path`, whole or not at all."""
    functions = {name: _encode(profile) for name, profile in profiles.items()}
    document = {"format": FORMAT, "version": VERSION, "functions": functions}
    write_text(path, json.dumps(document, indent=1) + "\n")


def load(path: Path) -> Profiles:
    """Read a profile file, or say what is wrong with it."""
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise HotorderError(f"{path} is not a hotorder profile: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise HotorderError(f'{path} is not a hotorder profile: it lacks "format": "{FORMAT}"')
    if (version := document.get("version")) != VERSION:
        raise HotorderError(f"{path} has format version {version!r}; this release reads {VERSION}")
    if not isinstance(document.get("functions"), dict):
        raise HotorderError(f'{path} is damaged: it lacks "functions"')
    profiles = {}
    for name, record in document["functions"].items():
        try:
            profiles[name] = _decode(name, record)
        except KeyError as error:
            raise HotorderError(f"{path} is damaged: function {name!r} lacks {error}") from None
        except (ValueError, TypeError, AttributeError, OverflowError) as error:
            raise HotorderError(f"{path} is damaged in function {name!r}: {error}") from None
    return profiles


def _encode(profile: Profile) -> dict[str, Any]:
    names = profile.graph.blocks
    return {
        "fingerprint": profile.graph.fingerprint,
        "entry": names[0],
        "blocks": dict(zip(names, profile.blocks, strict=True)),
        "edges": {
            names[u]: {names[v]: profile.edges[u, v] for v in targets}
            for u, targets in enumerate(profile.graph.successors)
            if targets
        },
    }


def _decode(name: str, record: dict[str, Any]) -> Profile:
    blocks, edges = record["blocks"], record["edges"]
    names = tuple(dict.fromkeys([record["entry"], *blocks]))
    index = {block: i for i, block in enumerate(names)}
    graph = Graph(name, names, tuple(tuple(index[v] for v in edges.get(u, ())) for u in names))
    if graph.fingerprint != record["fingerprint"]:
        raise ValueError("its blocks and edges do not give its fingerprint")
    return Profile(
        graph,
        [_count(blocks[block]) for block in names],
        {(u, v): _count(edges[names[u]][names[v]]) for u, v in graph.edges},
    )


def _count(value: float) -> float:
    if type(value) not in (int, float) or not math.isfinite(value) or value < 0:
        raise ValueError(f"{value!r} is not a count")
    return value
