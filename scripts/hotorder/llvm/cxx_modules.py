"""C++20 modules, precompiled in a folder of ours: a build's own may be missing or out of date."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from threading import RLock

from hotorder.core.errors import HotorderError
from hotorder.llvm import clang
from hotorder.llvm.compile_commands import Command

_DECLARATION = re.compile(r"^\s*(export\s+)?module\s+([\w.]+)\s*(:\s*[\w.]+)?\s*[;\[]", re.M)
_IMPORT = re.compile(r"^\s*(?:export\s+)?import\b\s*(:?)\s*([\w.]+(?::[\w.]+)?)\s*[;\[]", re.M)


class Modules:
    """The modules of one build. Each is precompiled when the first unit imports it."""

    def __init__(self, commands: Sequence[Command], flags: Sequence[str], folder: Path) -> None:
        self._flags, self._folder, self._lock = flags, folder, RLock()
        self._providers: dict[str, list[Command]] = defaultdict(list)
        self._precompiled: dict[Command, list[str] | HotorderError] = {}
        for command in commands:
            with suppress(HotorderError, OSError):  # it is reported when the file is compiled
                text = (command.folder / command.source).read_text("utf-8-sig", "replace")
                if _DECLARATION.search(text):
                    self._providers[_scan(command)[0]].append(command)
        self._providers.pop("", None)

    def resolved(self, command: Command) -> Command:
        """The command with the flags that find its imports."""
        return self._resolved(command)[0] if self._providers else command

    def _resolved(self, command: Command) -> tuple[Command, list[str]]:
        provided, imports = _scan(command)
        with self._lock:
            found = [flag for name in imports for flag in self._imported(name, command)]
        found = list(dict.fromkeys(found))
        command = command.with_flags(*found, *(["-xc++-module"] if provided else []))
        pcm = command.pcm.replace("%", provided.replace(":", "-"))
        return command._replace(pcm=pcm), found

    def _imported(self, name: str, importer: Command) -> list[str]:
        """The flags that find a module and its own imports.

        If two targets each have a module of this name, the one with the closest command is taken.
        """
        if name not in self._providers:
            return []
        provider = max(
            self._providers[name],
            key=lambda each: SequenceMatcher(None, _words(each), _words(importer)).ratio(),
        )
        if provider not in self._precompiled:
            self._precompiled[provider] = HotorderError(f"the module {name} imports itself")
            file = self._folder / f"{len(self._precompiled)}.pcm"
            try:
                command, found = self._resolved(provider)
                clang.run(command, *self._flags, "-w", "--precompile", "-o", str(file))
                self._precompiled[provider] = [*found, f"-fmodule-file={name}={file}"]
            except HotorderError as error:
                self._precompiled[provider] = error
        if isinstance(flags := self._precompiled[provider], HotorderError):
            raise HotorderError(f"cannot compile {importer.source}, which imports {name}: {flags}")
        return flags


def _scan(command: Command) -> tuple[str, list[str]]:
    """The module or partition that a unit provides, if any, and those that it imports."""
    language = ["-xc++"] if command.source.suffix in (".ixx", ".mpp") else []
    text = clang.run(command.with_flags(*language), "-w", "-E", "-P")
    exported, module, partition = next(iter(_DECLARATION.findall(text)), ("", "", ""))
    imports = [f"{module}:{name}" if own else name for own, name in _IMPORT.findall(text)]
    if exported or partition:
        return module + "".join(partition.split()), imports
    return "", [module, *imports]


def _words(command: Command) -> list[str]:
    return [*command.flags, *command.folder.parts, *command.source.parent.parts]
