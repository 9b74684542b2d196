"""The snapshot file: JSON with a format version, compressed by xz. docs/snapshots.md has it."""

import copy
import json
import lzma
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

from hotorder.core.errors import HotorderError
from hotorder.core.files import replacing
from hotorder.formats.profdata import Profdata, Record
from hotorder.llvm.instrumented import Criterion, Instrumented, ValueSite
from hotorder.llvm.listing import Listing
from hotorder.llvm.symbols import FunctionKey
from hotorder.llvm.views import View
from hotorder.refresh.builds import Build
from hotorder.refresh.report import Sampling
from hotorder.refresh.snapshot import Snapshot, Stage

FORMAT = "hotorder-snapshot"
VERSION = 1
MOST_BYTES = 2**30
"""Of the JSON."""
_FLAGS = ("static", "inline", "address_taken")


def save(snapshot: Snapshot, path: Path) -> None:
    """Write it whole or not at all, with no path of this machine."""
    stages = [_encode(_without_folders(stage)) for stage in snapshot]
    text = json.dumps(
        {"format": FORMAT, "version": VERSION, "stages": stages}, separators=(",", ":")
    )
    if len(text) > MOST_BYTES:
        raise HotorderError(f"the snapshot would hold over {MOST_BYTES >> 20} MB, the limit")
    with replacing(path) as draft:
        draft.write_bytes(lzma.compress(text.encode()))


def load(path: Path) -> Snapshot:
    try:
        with lzma.open(path) as file:
            if len(content := file.read(MOST_BYTES + 1)) > MOST_BYTES:
                raise HotorderError(f"{path} holds over {MOST_BYTES >> 20} MB, the limit")
        document = json.loads(content)
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']!r}")
        if (version := document["version"]) != VERSION:
            raise HotorderError(f"{path} has format version {version!r}; this release reads 1")
        first, *others = map(_decode, document["stages"])
    except (lzma.LZMAError, EOFError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise HotorderError(f"{path} is not a snapshot, or is damaged: {error}") from None
    return [first, *others]


def _encode(stage: Stage) -> dict[str, Any]:
    profile, build, sampling = stage
    records = [
        [
            *key,
            record.counters,
            [[k, [sorted(site.items()) for site in sites]] for k, sites in kinds],
        ]
        for key, record in sorted(profile.records.items())
        for kinds in [sorted(record.values.items())]
    ]
    functions = [
        {
            "symbol": function.name,
            "key": function.key,
            "source": str(function.source),
            "unit": function.unit,
            "flags": [flag for flag in _FLAGS if getattr(function, flag)],
            "successors": function.successors,
            "size": function.size,
            "counters": [*function.counters.items()],
            "sites": function.sites,
            "conditions": [*function.conditions.items()],
            "constants": [[block, [*to.items()]] for block, to in function.constants.items()],
            "fingerprint": function.listing_fingerprint,
            **function.listing._asdict(),
        }
        for function in sorted(build.functions, key=lambda f: (f.source, f.key))
    ]
    return {
        "view": build.view,
        "pipeline": build.pipeline,
        "header": profile.header,
        "vtables": sorted(build.vtables),
        "records": records,
        "functions": functions,
    } | ({"sampling": sampling} if sampling else {})


def _decode(stage: dict[str, Any]) -> Stage:
    view = View(stage["view"])
    records = {
        FunctionKey(name, cfg_hash): Record(
            counters, {k: [*map(dict, sites)] for k, sites in kinds}
        )
        for name, cfg_hash, counters, kinds in stage["records"]
    }
    functions = [
        Instrumented(
            each["symbol"],
            tuple(map(str, range(len(each["successors"])))),
            tuple(map(tuple, each["successors"])),
            FunctionKey(*each["key"]),
            view,
            _listing(each),
            each["fingerprint"],
            dict(each["counters"]),
            each["size"],
            [ValueSite(kind, n, block, Criterion(*c)) for kind, n, block, c in each["sites"]],
            {block: Criterion(*condition) for block, condition in each["conditions"]},
            {block: dict(targets) for block, targets in each["constants"]},
            Path(each["source"]),
            each["unit"],
            "static" in each["flags"],
            "inline" in each["flags"],
            "address_taken" in each["flags"],
        )
        for each in stage["functions"]
    ]
    build = Build(view, functions, stage["pipeline"], stage["vtables"])
    sampling = Sampling(*stage["sampling"]) if "sampling" in stage else None
    return Stage(Profdata(stage["header"], records), build, sampling)


def _listing(function: dict[str, Any]) -> Listing:
    """JSON has only lists, and definitions serve as keys."""
    listing = Listing(*(function[field] for field in Listing._fields))
    return listing._replace(definitions=[(s, unit, file) for s, unit, file in listing.definitions])


def _without_folders(stage: Stage) -> Stage:
    """Cut each path to as much of its end as tells it from the others, which is all that counts."""
    pairing, functions = stage.pairing(), stage.build.functions
    others = {key: stage.profile.records[key] for key in pairing.unmatched_keys}
    profile = stage.profile._replace(
        records=others | {f.key: r for f, r in pairing.records.items()}
    )
    names = {*stage.build.vtables, *(f.key.name for f in functions)}
    names |= {n for key, record in profile.records.items() for n in (key.name, *record.targets)}
    definitions = [each for function in functions for each in function.listing.definitions]
    units = _shortened(name.rpartition(";")[0] for name in names)
    sources = _shortened(str(function.source) for function in functions)
    compiled, files = (_shortened(each[field] for each in definitions) for field in (1, 2))

    def short(name: str) -> str:
        unit, separator, symbol = name.rpartition(";")
        return units[unit] + separator + symbol

    def cut(function: Instrumented) -> Instrumented:
        own = [(name, compiled[unit], files[f]) for name, unit, f in function.listing.definitions]
        return copy.replace(
            function,
            key=function.key._replace(name=short(function.key.name)),
            source=Path(sources[str(function.source)]),
            unit=units.get(function.unit, ""),
            listing=function.listing._replace(definitions=own),
        )

    vtables = [*map(short, stage.build.vtables)]
    build = stage.build._replace(functions=[*map(cut, functions)], vtables=vtables)
    return Stage(profile.respelt(short), build, stage.sampling)


def _shortened(paths: Iterable[str]) -> dict[str, str]:
    """
    >>> list(_shortened(["/home/me/app/main.c", "/home/me/app/a/util.c", "b/util.c"]).values())
    ['main.c', 'a/util.c', 'b/util.c']
    """
    parts = {p: PurePath(os.path.normpath(p).lstrip("/")).parts for p in dict.fromkeys(paths)}
    ends = Counter(each[i:] for each in set(parts.values()) for i in range(len(each)))

    def shortest(each: tuple[str, ...]) -> str:
        unique = (i for i in reversed(range(len(each))) if ends[each[i:]] == 1)
        return "/".join(each[next(unique, 0) :])

    return {path: shortest(each) for path, each in parts.items()}
