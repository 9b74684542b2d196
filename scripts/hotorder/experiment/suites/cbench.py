"""cBench's layout. Nothing here is particular to one of its programs."""

import os
import re
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment.suites import command_line
from hotorder.experiment.suites.program import CODE, Recipe, Run, stamp
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import Command

DATASETS = "_ccc_info_datasets"
REPEAT_FILE = "_finfo_dataset"
INPUTS = 20
DIALECT = "-std=gnu89"
RELATED = 0.3
"""Programs are one family when this share of the smaller one's file names is in the other."""


class CBench:
    """A copy of cBench, which is only ever read."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.programs = sorted(path.parts[-3] for path in root.glob(f"*/src/{DATASETS}"))
        self.selection = self.programs
        if not self.programs:
            raise HotorderError(f"{root} is no copy of cBench: it has no */src/{DATASETS}")

    def family(self, program: str) -> str:
        own = self._file_names[program]
        return next(
            other
            for other, names in self._file_names.items()
            if other == program or len(own & names) >= max(1, RELATED * min(len(own), len(names)))
        )

    def archives(self, program: str) -> list[Path]:
        return []

    def build_stamp(self, program: str) -> str:
        files = self._sources(program).iterdir()
        return stamp("", (f for f in files if f.suffix in CODE or f.name == "Makefile"))

    def run_stamp(self, program: str) -> str:
        try:
            files = {path for run in self.runs(program) for path in run.files.values()}
        except HotorderError:
            files = set()
        sizes = sorted((f.name, f.stat().st_size) for f in files if f.exists())
        return stamp(sizes, [self._sources(program) / DATASETS])

    def recipe(self, program: str, scratch: Path) -> Recipe:
        """Run the program's Makefile on a copy, with a compiler that only notes its arguments."""
        folder = scratch / "src"
        shutil.copytree(self._sources(program), folder, copy_function=shutil.copyfile)
        folder.chmod(0o700)
        note = r"printf '%s\n' >>../commands"
        make = ["make", "-B", f"ZCC={note} @compile", f"LDCC={note} @link", f"CCC_OPTS={DIALECT}"]
        made = subprocess.run(make, cwd=folder, capture_output=True, errors="replace")
        if made.returncode or not (scratch / "commands").exists():
            raise HotorderError(f"make failed: {tools.first_error(made.stderr) or 'no use of ZCC'}")
        commands, ldflags = [], []
        for command in re.split(r"(?m)^@", (scratch / "commands").read_text())[1:]:
            kind, *words = command.splitlines()
            if kind == "link":
                ldflags += [word for word in words if word.startswith(("-l", "-L"))]
            else:
                sources = sorted(word for word in words if word.endswith(".c"))
                flags = tuple(word for word in words if word not in sources)
                commands += [Command(folder, Path(source), flags) for source in sources]
        return Recipe(commands, ldflags, self._sources(program), lenient=True)

    def runs(self, program: str) -> list[Run]:
        folder = self._sources(program)
        support = {
            path.name: path
            for path in sorted(folder.iterdir())
            if path.is_file() and _is_support(path)
        }
        runs = []
        text = (folder / DATASETS).read_text(encoding="utf-8-sig", errors="replace")
        for record in text.split("=====")[1 : INPUTS + 1]:
            try:
                number, *line, repeat = filter(str.strip, record.splitlines())
                args, stdin = command_line.of_line(" ".join(line))
                data = [word for word in [*args, stdin or ""] if word.startswith("../../")]
                files = support | {word: Path(os.path.normpath(folder / word)) for word in data}
                runs.append(Run(int(number), args, stdin, files, repeat=int(repeat)))
            except ValueError as error:
                raise HotorderError(f"{DATASETS}, record {len(runs) + 1}: {error}") from None
        return runs

    def _sources(self, program: str) -> Path:
        return self._root / program / "src"

    @cached_property
    def _file_names(self) -> dict[str, set[str]]:
        common = {"loop-wrap.c", "main.c"}
        return {p: {f.name for f in self._sources(p).glob("*.c")} - common for p in self.programs}


def _is_support(path: Path) -> bool:
    """Whether a program may read this file of its folder when it runs."""
    harness = ("Makefile", "_ccc", "__", "a.out", REPEAT_FILE)
    return path.suffix not in {*CODE, ".o"} and not path.name.startswith(harness)
