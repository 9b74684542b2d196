"""The tracefiles of lcov, which `genhtml` and most editors show beside the source."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class FileCoverage:
    functions: Counter[tuple[int, str]] = field(default_factory=Counter)
    """The entries of each, by its first line and its symbol."""
    lines: Counter[int] = field(default_factory=Counter)
    branches: Counter[tuple[int, int, int]] = field(default_factory=Counter)
    """How often each was taken, by its line, its number on that line, and the successor's."""


def write(files: Mapping[str, FileCoverage], path: Path) -> None:
    records = []
    for name, file in sorted(files.items()):
        functions, branches = sorted(file.functions.items()), sorted(file.branches.items())
        records += ["TN:", f"SF:{name}"]
        records += [f"FN:{line},{symbol}" for (line, symbol), _ in functions]
        records += [f"FNDA:{count},{symbol}" for (_, symbol), count in functions]
        records += [f"FNF:{len(functions)}", f"FNH:{len(+file.functions)}"]
        for (line, branch, successor), count in branches:
            records.append(f"BRDA:{line},{branch},{successor},{count if file.lines[line] else '-'}")
        records += [f"BRF:{len(branches)}", f"BRH:{len(+file.branches)}"]
        records += [f"DA:{line},{count}" for line, count in sorted(file.lines.items())]
        records += [f"LF:{len(file.lines)}", f"LH:{len(+file.lines)}", "end_of_record"]
    path.write_bytes(os.fsencode("".join(f"{record}\n" for record in records)))
