"""The profile file: JSON with a format version. docs/profiles.md describes it."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hotorder.core.cfg import Graph
from hotorder.core.errors import HotorderError
from hotorder.core.files import write_text
from hotorder.core.profile import Call, Kind, Profile, Profiles, Scope

FORMAT = "hotorder-profile"
VERSION = 2


def save(profiles: Profiles, path: Path) -> None:
    """Write `profiles` to `path`, whole or not at all."""
    calls = sorted({call for p in profiles.values() for chain in p.contexts for call in chain})
    numbers = {call: number for number, call in enumerate(calls)}
    functions = {name: _encode(profile, numbers) for name, profile in profiles.items()}
    document = {"format": FORMAT, "version": VERSION, "functions": functions, "calls": calls}
    write_text(path, json.dumps(document, indent=1) + "\n")


def load(path: Path) -> Profiles:
    """Read a profile file, or say what is wrong with it."""
    try:
        document = json.loads(path.read_bytes())
    except UnicodeDecodeError:
        raise HotorderError(
            f"{path} is not a hotorder profile, which is JSON, but a binary file; "
            "clang's profiles are read by `hotorder refresh`, `snapshot` and `show --lines`"
        ) from None
    except (ValueError, RecursionError) as error:
        raise HotorderError(f"{path} is not a hotorder profile: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise HotorderError(f'{path} is not a hotorder profile: it lacks "format": "{FORMAT}"')
    if (version := document.get("version")) not in (1, VERSION):
        raise HotorderError(
            f"{path} has format version {version!r}; this release reads 1 to {VERSION}"
        )
    if not isinstance(document.get("functions"), dict):
        raise HotorderError(f'{path} is damaged: it lacks "functions"')
    profiles = {}
    for name, record in document["functions"].items():
        try:
            counts = _decode_counts(_decode_graph(name, record), record)
            profiles[name] = counts if version == 1 else _with_details(counts, record, document)
        except KeyError as error:
            raise HotorderError(f"{path} is damaged: function {name!r} lacks {error}") from None
        except (ValueError, TypeError, AttributeError, OverflowError, IndexError) as error:
            raise HotorderError(f"{path} is damaged in function {name!r}: {error}") from None
    return _from_version_1(profiles) if version == 1 else profiles


def _from_version_1(profiles: Profiles) -> Profiles:
    """Version 1 told what a profile is by its numbers.

    A prediction entered every function 1.0 times, and a projection gave a function that never
    ran counts of at most 0.001.
    """
    entries = [profile.blocks[0] for profile in profiles.values()]
    if all(isinstance(count, float) and math.isclose(count, 1) for count in entries):
        return {name: profile.as_prediction() for name, profile in profiles.items()}
    return {
        name: Profile.zero(p.graph, p) if math.isclose(max(p.blocks), 0.001) else p
        for name, p in profiles.items()
    }


def _encode(profile: Profile, numbers: Mapping[Call, int]) -> dict[str, Any]:
    record = {
        "kind": profile.kind,
        "scope": profile.scope,
        "fingerprint": profile.graph.fingerprint,
        "entry": profile.graph.blocks[0],
        **_encode_counts(profile),
    }
    if profile.if_called:
        record["if_called"] = _encode_counts(profile.if_called)
    if profile.contexts:
        record["contexts"] = [
            {"chain": [numbers[call] for call in chain], **_encode_context(part)}
            for chain, part in profile.contexts.items()
        ]
    return record


def _encode_context(profile: Profile) -> dict[str, Any]:
    """There are many, so edges that were never taken are left out."""
    names, edges = profile.graph.blocks, dict[str, dict[str, float]]()
    for (u, v), count in profile.edges.items():
        if count:
            edges.setdefault(names[u], {})[names[v]] = count
    trips = {names[header]: entries for header, entries in profile.trips.items()}
    return {"entries": profile.blocks[0], "edges": edges, "trips": trips}


def _encode_counts(profile: Profile) -> dict[str, Any]:
    names = profile.graph.blocks
    return {
        "blocks": dict(zip(names, profile.blocks, strict=True)),
        "edges": {
            names[u]: {names[v]: profile.edges[u, v] for v in targets}
            for u, targets in enumerate(profile.graph.successors)
            if targets
        },
    }


def _decode_graph(name: str, record: dict[str, Any]) -> Graph:
    names, edges = tuple(dict.fromkeys([record["entry"], *record["blocks"]])), record["edges"]
    index = {block: i for i, block in enumerate(names)}
    graph = Graph(name, names, tuple(tuple(index[v] for v in edges.get(u, ())) for u in names))
    if graph.fingerprint != record["fingerprint"]:
        raise ValueError("its blocks and edges do not give its fingerprint")
    return graph


def _decode_counts(graph: Graph, record: dict[str, Any]) -> Profile:
    names, blocks, edges = graph.blocks, record["blocks"], record["edges"]
    return Profile(
        graph,
        [_count(blocks[block]) for block in names],
        {(u, v): _count(edges[names[u]][names[v]]) for u, v in graph.edges},
    )


def _with_details(profile: Profile, record: dict[str, Any], document: dict[str, Any]) -> Profile:
    graph, kind, scope = profile.graph, Kind(record["kind"]), Scope(record["scope"])
    never_ran = "if_called" in record and not any(profile.blocks)  # counts may have been edited
    if_called = _decode_counts(graph, record["if_called"]) if never_ran else None
    contexts = {
        tuple(Call(*document["calls"][n]) for n in part["chain"]): _decode_context(graph, part)
        for part in record.get("contexts", ())
    }
    return replace(profile, kind=kind, scope=scope, if_called=if_called, contexts=contexts)


def _decode_context(graph: Graph, record: dict[str, Any]) -> Profile:
    names, taken = graph.blocks, record["edges"]
    edges = {(u, v): _count(taken.get(names[u], {}).get(names[v], 0)) for u, v in graph.edges}
    trips = {
        names.index(header): {int(runs): _count(count) for runs, count in entries.items()}
        for header, entries in record["trips"].items()
    }
    return replace(Profile.of_edges(graph, _count(record["entries"]), edges), trips=trips)


def _count(value: float) -> float:
    if type(value) not in (int, float) or not math.isfinite(value) or value < 0:
        raise ValueError(f"{value!r} is not a count")
    return value
