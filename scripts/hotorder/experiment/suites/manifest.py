"""A suite that a YAML file describes. docs/suites.md gives the form."""

import glob
import re
import shlex
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from hotorder.core.errors import HotorderError
from hotorder.experiment.suites import command_line
from hotorder.experiment.suites.program import CODE, Recipe, Run, stamp
from hotorder.experiment.yaml_files import read_yaml
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.whole_program import commands_of

SCHEMA = Path(__file__).with_name("manifest.schema.yaml")
ARCHIVES = Path("resources/archives")
BUILD_KEYS = ("sources", "exclude", "include", "cflags", "ldflags")
TRUE, FALSE = ("true", "yes", "on", "y", "1"), ("false", "no", "off", "n", "0")
HEADERS = CODE - {".c"}
INCLUDE = re.compile(r'#\s*include\s*["<]([^">]+)')


class Manifest:
    """Paths in it are relative to its folder, or to an archive if they start with `@name/`."""

    def __init__(self, path: Path) -> None:
        document = read_yaml(path, SCHEMA)
        self._folder = path.parent
        self._programs: dict[str, dict[str, Any]] = document["programs"]
        self._archives = {
            f"@{key}": ARCHIVES / archive["package"] / archive["version"] / archive["sha256"]
            for key, archive in document.get("archives", {}).items()
        }
        self.programs = list(self._programs)
        self.selection = []
        self._databases: dict[str, list[Command]] = {}
        for program in self.programs:
            if unknown := self._archive_keys(program) - self._archives.keys():
                raise HotorderError(f"{path}: {program} uses {min(unknown)}, which is no archive")
            entry = self._programs[program]
            if (default := entry.get("default", "true")).lower() in TRUE:
                self.selection.append(program)
            elif default.lower() not in FALSE:
                raise HotorderError(f"{path}: {program}: default: {default!r} is not true or false")
            try:
                for key in ("cflags", "ldflags"):
                    _words(line := entry.get(key, ""))
                for group in entry["runs"]:
                    _command(line := group.get("args", ""))
            except ValueError as error:
                raise HotorderError(f"{path}: {program}: {line!r}: {error}") from None
            if "compile_commands" in entry:
                self._databases[program] = self._read_database(program)
        if not self.selection:
            raise HotorderError(f"{path}: every program has `default: false`")

    def family(self, program: str) -> str:
        return str(self._programs[program].get("family", program))

    def archives(self, program: str) -> list[Path]:
        return sorted(self._archives[key] for key in self._archive_keys(program))

    def build_stamp(self, program: str) -> str:
        entry = self._programs[program]
        if commands := self._databases.get(program):  # headers are among the `dependencies`
            flags = commands, [entry.get(key) for key in BUILD_KEYS]
            return stamp(flags, (command.source for command in commands))
        sources = self._local(entry["sources"])
        folders = {source.parent for source in sources} | {*self._local(entry.get("include", []))}
        description = [entry.get(key) for key in BUILD_KEYS], self.archives(program)
        return stamp(description, _with_included(sources, folders))

    def run_stamp(self, program: str) -> str:
        entry = self._programs[program]
        return stamp((entry["runs"], entry.get("files")), self._local(_run_patterns(entry)))

    def recipe(self, program: str, scratch: Path) -> Recipe:
        entry = self._programs[program]
        # Paths reach the IR through __FILE__ and line tables; these keep it the same anywhere.
        places = {".": self._folder} | {key[1:]: p.absolute() for key, p in self._archives.items()}
        flags = [
            *(f"-ffile-prefix-map={path}={name}" for name, path in places.items()),
            *(f"-I{folder}" for folder in self._expand(entry.get("include", []))),
            *_words(entry.get("cflags", [])),
        ]
        commands = self._databases.get(program) or self._plain_commands(program)
        return Recipe([c.with_flags(*flags) for c in commands], _words(entry.get("ldflags", [])))

    def runs(self, program: str) -> list[Run]:
        entry = self._programs[program]
        support = self._expand(entry.get("files", []))
        runs: list[Run] = []
        for group in entry["runs"]:
            paths: list[Path | None] = [*self._expand(group.get("inputs", []))]
            for path in paths or [None]:
                name = path.name if path else "{input}"
                files = _by_name([*support, path] if path else support)
                args, stdin = _command(group.get("args", ""), {"{input}", *files})
                runs.append(
                    Run(
                        len(runs) + 1,
                        [arg.replace("{input}", name) for arg in args],
                        stdin and stdin.replace("{input}", name),
                        files,
                        int(group.get("status", 0)),
                    )
                )
        return runs

    def _plain_commands(self, program: str) -> list[Command]:
        entry = self._programs[program]
        excluded = self._expand(entry.get("exclude", []))
        sources = [path for path in self._expand(entry["sources"]) if path not in excluded]
        return [Command(self._folder, source) for source in dict.fromkeys(sources)]

    def _read_database(self, program: str) -> list[Command]:
        """Its entries for the files of `sources`, by default all, less those of `exclude`."""
        entry = self._programs[program]
        database = self._folder / Path(entry["compile_commands"]).expanduser()
        try:
            commands = commands_of(database)
        except OSError as error:
            raise HotorderError(
                f"{program}: {error.filename}: {error.strerror}; CMake writes a "
                "compile_commands.json if it is given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
            ) from None
        listed = {command.source.resolve() for command in commands}
        chosen = set() if "sources" in entry else listed
        for pattern in entry.get("sources", []):
            if not (files := listed & {path.resolve() for path in self._expand([pattern])}):
                raise HotorderError(f"{program}: {database} compiles no file of {pattern}")
            chosen |= files
        chosen -= {path.resolve() for path in self._expand(entry.get("exclude", []))}
        if not chosen:
            raise HotorderError(f"{program}: every file of {database} is excluded")
        return [command for command in commands if command.source.resolve() in chosen]

    def _archive_keys(self, program: str) -> set[str]:
        entry = self._programs[program]
        patterns = [p for key in ("sources", "exclude", "include") for p in entry.get(key, [])]
        return {p.partition("/")[0] for p in patterns + _run_patterns(entry) if p.startswith("@")}

    def _local(self, patterns: Iterable[str]) -> list[Path]:
        return self._expand(pattern for pattern in patterns if not pattern.startswith("@"))

    def _expand(self, patterns: Iterable[str]) -> list[Path]:
        """As in a shell, a pattern that matches nothing stands for itself, and fails when used."""
        paths = []
        for pattern in patterns:
            root = self._folder
            if pattern.startswith("@"):
                key, _, pattern = pattern.partition("/")
                root = self._archives[key].absolute()
            matches = sorted(glob.glob(pattern, root_dir=root, recursive=True))
            paths += [root / match for match in matches or [pattern]]
        return paths


def _run_patterns(entry: dict[str, Any]) -> list[str]:
    inputs = [pattern for group in entry["runs"] for pattern in group.get("inputs", [])]
    return [*entry.get("files", []), *inputs]


def _words(line: str | list[str]) -> list[str]:
    return line if isinstance(line, list) else shlex.split(_spaced(line))


def _command(args: str | list[str], files: Container[str] = ()) -> tuple[list[str], str | None]:
    if isinstance(args, list):
        return command_line.of_list(args, files)
    return command_line.of_line(_spaced(args))


def _spaced(line: str) -> str:
    return line.replace("\N{NBSP}", " ")


def _by_name(files: Iterable[Path]) -> dict[str, Path]:
    """The files of one run, which share a folder."""
    named: dict[str, Path] = {}
    for path in files:
        if named.setdefault(path.name, path).resolve() != path.resolve():
            raise HotorderError(f"two files of one run are named {path.name}")
    return named


def _with_included(sources: Iterable[Path], folders: Iterable[Path]) -> set[Path]:
    """`sources`, the headers under `folders`, and any other file there that those include."""
    nearby = {file for folder in folders for file in folder.rglob("*") if file.is_file()}
    files: set[Path] = set()
    more = {*sources, *(file for file in nearby if file.suffix in HEADERS)}
    while more:
        files |= more
        texts = (file.read_text(errors="replace") for file in more if file.is_file())
        names = {Path(name).name for text in texts for name in INCLUDE.findall(text)}
        more = {file for file in nearby if file.name in names} - files
    return files
