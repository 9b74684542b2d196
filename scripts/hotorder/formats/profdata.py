"""Reading and writing clang's instrumentation profiles: IR, context-sensitive and front-end.

LLVM's binary formats change between releases, so `llvm-profdata merge` converts to and from its
text format, and only that is parsed here. After header lines such as `:ir`, it has a *record* for
each function, with one field a line and an empty line at the end:

    the name, the hash of the CFG, the number of counters, and each counter
    if it has value profiles: the number of kinds, and for each kind
        the kind, the number of sites, and for each site
            the number of values, and each `value:count`

A *site* is an instruction whose operand is profiled, such as an indirect call.
"""

import itertools
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.site_kinds import VTABLES
from hotorder.llvm.symbols import FunctionKey, from_frontend

EXTERNAL = "** External Symbol **"
"""What `llvm-profdata` prints for a call target that it has no name for, such as one in libc. A
site may have several, so `read` appends a number to keep them apart, and `write` removes it."""
PSEUDO_COUNTS = (2**64 - 1, 2**64 - 2)
"""Values of a first counter that are no count, but mark the whole function as hot or as warm.
`llvm-profdata merge --supplement-instr-with-sample` writes them."""
CONTEXT_SENSITIVE = 1 << 60
"""The bit of a hash that marks a record of `-fcs-profile-generate`."""
OTHER_KINDS = {
    60: "a single-byte coverage profile",
    61: "a function entry coverage profile",
    62: "a memory profile (-fmemory-profile)",
    63: "a temporal profile",
}
"""The bits of the version that mark the kinds of profile that `read` refuses."""
PLACEMENT_FLAGS = {
    ":entry_first": "-pgo-instrument-entry",
    ":instrument_loop_entries": "-pgo-instrument-loop-entries",
}
"""The header lines that mean a non-default placement of counters, and the LLVM option for each."""

type ValueCounts = Mapping[str, int]
"""How often one site saw each value."""


class Record(NamedTuple):
    """What a profile holds for one function."""

    counters: Sequence[int]
    values: Mapping[int, Sequence[ValueCounts]]
    """The sites of each kind of value profile."""

    @property
    def is_pseudo(self) -> bool:
        return self.counters[0] in PSEUDO_COUNTS

    @property
    def targets(self) -> set[str]:
        """All values that its sites saw."""
        return {value for sites in self.values.values() for site in sites for value in site}

    def scaled(self, numerator: int, denominator: int) -> Record:
        """All counts times a fraction, rounded up so that nothing that ran gets the count 0."""

        def scale(count: int) -> int:
            return -(-count * numerator // denominator)

        values = {
            kind: [{value: scale(n) for value, n in site.items()} for site in sites]
            for kind, sites in self.values.items()
        }
        return Record(list(map(scale, self.counters)), values)

    def renamed(self, names: Mapping[str, str]) -> Record:
        """The same record, with its call targets and vtables under their new `names`."""
        values = {
            kind: [{names.get(value, value): n for value, n in site.items()} for site in sites]
            for kind, sites in self.values.items()
        }
        return Record(self.counters, values)


class Profdata(NamedTuple):
    """A whole profile: the header lines of its text form, and its records."""

    header: Sequence[str]
    records: Mapping[FunctionKey, Record]

    @property
    def has_vtables(self) -> bool:
        return any(VTABLES in record.values for record in self.records.values())

    @property
    def is_frontend(self) -> bool:
        return ":ir" not in self.header and ":csir" not in self.header

    @property
    def options(self) -> list[str]:
        """Those that make LLVM place its counters and sites where this profile has them."""
        options = [PLACEMENT_FLAGS[line] for line in self.header if line in PLACEMENT_FLAGS]
        if self.is_frontend and any(record.values for record in self.records.values()):
            options.append("-enable-value-profiling")
        return options + ["-enable-vtable-value-profiling"] * self.has_vtables

    def stages(self) -> tuple[Profdata, Profdata]:
        """The records of `-fprofile-generate`, and those of `-fcs-profile-generate`."""
        header = [":ir" if line == ":csir" else line for line in self.header]
        second = {key: r for key, r in self.records.items() if key.hash & CONTEXT_SENSITIVE}
        second = second if ":csir" in self.header else {}
        first = {key: record for key, record in self.records.items() if key not in second}
        return Profdata(header, first), Profdata(header, second)

    def with_second_stage(self, second: Profdata) -> Profdata:
        header = [":csir" if line == ":ir" else line for line in self.header]
        return Profdata(header, {**self.records, **second.records})

    def respelt(self, spell: Callable[[str], str]) -> Profdata:
        """With the name of each function and of each call target passed through `spell`."""
        records = {}
        for (name, cfg_hash), record in self.records.items():
            names = {target: spell(target) for target in record.targets}
            records[FunctionKey(spell(name), cfg_hash)] = record.renamed(names)
        return Profdata(self.header, records)


def read(path: Path, vtables: Iterable[str] = ()) -> Profdata:
    """An indexed, raw or text profile. Kinds that hold no counts are refused by name.

    An indexed profile has only hashes for the names of vtables. Those of `vtables` are recognized.
    """
    with tempfile.TemporaryDirectory() as folder:
        clean, indexed, text = (Path(folder, name) for name in ("clean", "indexed", "text"))
        clean.write_bytes(normalized_content(path))
        try:
            tools.run("llvm-profdata", "merge", clean, "-o", indexed)
        except HotorderError as error:
            tools.require("llvm-profdata")
            raise _unreadable(path, clean, error) from None
        # An indexed profile begins with 8 bytes of magic and 8 of version, with flags at the top.
        version = int.from_bytes(indexed.read_bytes()[8:16], "little")
        for bit, kind in OTHER_KINDS.items():
            if version >> bit & 1:
                raise HotorderError(f"{path} is {kind}, which hotorder does not read")
        profile = _merge_and_parse(text, indexed)
        # llvm-profdata prints the name of a value only if some record has that name. So merge in a
        # dummy record for each vtable, and leave those out of the result.
        if names := {FunctionKey(name, 0): Record([0], {}) for name in vtables}:
            write(Profdata(profile.header, names), clean)
            named = _merge_and_parse(text, indexed, clean).records
            return profile._replace(records={key: named[key] for key in profile.records})
    return profile.respelt(from_frontend) if profile.is_frontend else profile


def write(profile: Profdata, path: Path) -> None:
    """Save an indexed profile."""
    if profile.is_frontend:
        profile = profile.respelt(lambda name: name.replace(";", ":"))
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


def _merge_and_parse(text: Path, *profiles: Path) -> Profdata:
    """Merge `profiles` into the file `text`, and parse that."""
    tools.run("llvm-profdata", "merge", "--text", *profiles, "-o", text)
    lines = os.fsdecode(text.read_bytes()).split("\n")
    header = [line for line in lines if line.startswith(":")]
    # The bitmaps of MC/DC coverage, a `$` with their number and then each, are of no use to PGO.
    fields = (line for line in lines if not re.fullmatch(r"[#:].*|\$\d+|0x[0-9a-f]+", line))
    return Profdata(header, dict(_records(fields)))


def _records(lines: Iterator[str]) -> Iterator[tuple[FunctionKey, Record]]:
    """Parse the records, in the layout that this module's docstring shows."""

    def items() -> range:
        """Read the number of items that follow."""
        return range(int(next(lines) or 0))  # an empty line ends a record that has no values

    def site() -> ValueCounts:
        pairs = [next(lines).rpartition(":") for _ in items()]
        numbers = itertools.count()
        return {f"{v}{next(numbers)}" if v == EXTERNAL else v: int(n) for v, _, n in pairs}

    for name in filter(None, lines):
        key = FunctionKey(name, int(next(lines)))
        counters = [int(next(lines)) for _ in items()]
        yield key, Record(counters, {int(next(lines)): [site() for _ in items()] for _ in items()})


def normalized_content(path: Path) -> bytes:
    """The file's content; a text profile loses the BOM and line ends that an editor gave it."""
    content = path.read_bytes()
    if not content.strip():
        raise HotorderError(f"{path} is empty")
    if b"\0" in content:
        return content
    lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
    return b"".join(line.rstrip() + b"\n" for line in lines)


def _unreadable(path: Path, copy: Path, error: HotorderError) -> HotorderError:
    """The error for a file that `llvm-profdata merge` rejected."""
    try:  # `merge` gives its reason only as a warning
        tools.run("llvm-profdata", "show", copy)
    except HotorderError as reason:
        error = reason
    cause = str(error).replace(str(copy), str(path))
    return HotorderError(f"{path} is not a profile that LLVM {tools.version()} reads: {cause}")
