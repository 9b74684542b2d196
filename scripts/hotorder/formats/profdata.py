"""clang's instrumentation profiles, read and written through `llvm-profdata`'s text form."""

import itertools
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.symbols import FunctionKey

CALL_TARGETS, VTABLES = 0, 2
"""Kinds of value profile."""
EXTERNAL = "** External Symbol **"
"""What a value is called that the profile has no name for. We number those of one site."""
PSEUDO_COUNTS = (2**64 - 1, 2**64 - 2)
"""A first counter that says only "hot" or "warm", from `--supplement-instr-with-sample`."""
IR_LEVEL = 56
"""The bit of an indexed profile's version that tells `-fprofile-generate` from the front end."""
OTHER_KINDS = {
    57: "a context-sensitive profile (-fcs-profile-generate)",
    60: "a single-byte coverage profile",
    61: "a function entry coverage profile",
    62: "a memory profile (-fmemory-profile)",
    63: "a temporal profile",
}
PLACEMENTS = {
    ":entry_first": "-pgo-instrument-entry",
    ":instrument_loop_entries": "-pgo-instrument-loop-entries",
}
"""The header lines that tell of counters placed otherwise, and the options that place them so."""

type ValueCounts = Mapping[str, int]
"""How often one site saw each value."""


class Record(NamedTuple):
    counters: Sequence[int]
    values: Mapping[int, Sequence[ValueCounts]]
    """The sites of each kind of value profile."""

    @property
    def is_pseudo(self) -> bool:
        return self.counters[0] in PSEUDO_COUNTS

    def scaled(self, numerator: int, denominator: int) -> "Record":
        """Rounds up, so that nothing that ran becomes cold."""

        def scale(count: int) -> int:
            return -(-count * numerator // denominator)

        values = {
            kind: [{value: scale(n) for value, n in site.items()} for site in sites]
            for kind, sites in self.values.items()
        }
        return Record(list(map(scale, self.counters)), values)

    def renamed(self, names: Mapping[str, str]) -> "Record":
        """The same record, with the targets of indirect calls under their new `names`."""
        values = {
            kind: [{names.get(value, value): n for value, n in site.items()} for site in sites]
            for kind, sites in self.values.items()
        }
        return Record(self.counters, values)


class Profdata(NamedTuple):
    header: Sequence[str]
    records: Mapping[FunctionKey, Record]

    @property
    def has_vtables(self) -> bool:
        return any(VTABLES in record.values for record in self.records.values())

    @property
    def flags(self) -> list[str]:
        """What makes clang place its counters as this profile has them."""
        options = [PLACEMENTS[line] for line in self.header if line in PLACEMENTS]
        if self.has_vtables:
            options.append("-enable-vtable-value-profiling")
        return ["-fprofile-generate", *(word for o in options for word in ("-mllvm", o))]


def read(path: Path, vtables: Iterable[str] = ()) -> Profdata:
    """An indexed, raw or text profile of `-fprofile-generate`. Other kinds are refused by name.

    An indexed profile has only hashes for the names of vtables. Those of `vtables` are recognized.
    """
    with tempfile.TemporaryDirectory() as folder:
        clean, indexed, text = (Path(folder, name) for name in ("clean", "indexed", "text"))
        clean.write_bytes(_tidied(path))
        try:
            tools.run("llvm-profdata", "merge", clean, "-o", indexed)
        except HotorderError as error:
            tools.require("llvm-profdata")
            raise _unreadable(path, clean, error) from None
        version = int.from_bytes(indexed.read_bytes()[8:16], "little")
        for bit, kind in OTHER_KINDS.items():
            if version >> bit & 1:
                raise _refusal(path, kind)
        if not version >> IR_LEVEL & 1:
            raise _refusal(path, "a front-end profile (-fprofile-instr-generate)")
        profile = _as_text(text, indexed)
        # llvm-profdata prints the name of a value if some record has that name.
        if names := {FunctionKey(name, 0): Record([0], {}) for name in vtables}:
            write(Profdata(profile.header, names), clean)
            named = _as_text(text, indexed, clean).records
            return profile._replace(records={key: named[key] for key in profile.records})
    return profile


def write(profile: Profdata, path: Path) -> None:
    """Save an indexed profile."""
    lines: list[object] = [*profile.header]
    for key, record in sorted(profile.records.items()):
        lines += [*key, len(record.counters), *record.counters]
        lines += [len(record.values)] if record.values else []
        for kind, sites in record.values.items():
            lines += [kind, len(sites)]
            for site in sites:
                lines.append(len(site))
                lines += [f"{EXTERNAL if EXTERNAL in v else v}:{n}" for v, n in site.items()]
        lines.append("")
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text")
        text.write_bytes(os.fsencode("".join(f"{line}\n" for line in lines)))
        tools.run("llvm-profdata", "merge", text, "-o", path.absolute())


def overlap(one: Path, other: Path) -> float:
    """How much two profiles have in common, in percent, as `llvm-profdata` measures it."""
    answer = tools.run("llvm-profdata", "overlap", one, other).stdout
    return float(re.findall(r"Edge profile overlap: ([\d.]+)%", answer)[0])


def _as_text(text: Path, *profiles: Path) -> Profdata:
    tools.run("llvm-profdata", "merge", "--text", *profiles, "-o", text)
    lines = os.fsdecode(text.read_bytes()).split("\n")
    header = [line for line in lines if line.startswith(":")]
    fields = (line for line in lines if not line.startswith(("#", ":")))
    return Profdata(header, dict(_records(fields)))


def _records(lines: Iterator[str]) -> Iterator[tuple[FunctionKey, Record]]:
    def times() -> range:
        return range(int(next(lines) or 0))  # an empty line ends a record that has no values

    def site() -> ValueCounts:
        pairs = [next(lines).rpartition(":") for _ in times()]
        numbers = itertools.count()
        return {f"{v}{next(numbers)}" if v == EXTERNAL else v: int(n) for v, _, n in pairs}

    for name in filter(None, lines):
        key = FunctionKey(name, int(next(lines)))
        counters = [int(next(lines)) for _ in times()]
        yield key, Record(counters, {int(next(lines)): [site() for _ in times()] for _ in times()})


def _tidied(path: Path) -> bytes:
    """The file's content; a text profile loses the BOM and line ends that an editor gave it."""
    content = path.read_bytes()
    if not content.strip():
        raise HotorderError(f"{path} is empty")
    if b"\0" in content:
        return content
    lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
    return b"".join(line.rstrip() + b"\n" for line in lines)


def _unreadable(path: Path, copy: Path, error: HotorderError) -> HotorderError:
    start = copy.read_bytes()[:64]
    if start.startswith((b"adcg", b"gcda")):
        return _refusal(path, "a gcov profile (.gcda)")
    if start.startswith(b"PERFILE"):
        return _refusal(path, "a recording of perf")
    if b'"hotorder-profile"' in start:
        return _refusal(path, "a hotorder profile")
    try:
        tools.run("llvm-profdata", "show", "--sample", copy)
    except HotorderError:
        try:  # `merge` gives its reason only as a warning
            tools.run("llvm-profdata", "show", copy)
        except HotorderError as reason:
            error = reason
        cause = str(error).replace(str(copy), str(path))
        return HotorderError(f"{path} is not a profile that LLVM {tools.version()} reads: {cause}")
    return _refusal(path, "a sample profile (-fprofile-sample-use)")


def _refusal(path: Path, kind: str) -> HotorderError:
    return HotorderError(f"{path} is {kind}; only a plain -fprofile-generate one can be refreshed")
