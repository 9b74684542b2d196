"""A program that is built, trained and run as clang's manual says, and not by our profiler."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.execute import fixed_addresses

TIMEOUT = 600

type Process = subprocess.CompletedProcess[bytes]


def write_database(commands: Iterable[Command], folder: Path) -> Path:
    """A compile_commands.json in `folder`, which names the compiler of the LLVM in use."""
    entries = [
        {
            "directory": str(command.folder.absolute()),
            "file": command.spelling or str(command.source),
            "arguments": [str(tools.locate(command.driver)), "-c", *command.arguments],
        }
        for command in commands
    ]
    (path := folder / "compile_commands.json").write_text(json.dumps(entries))
    return path


@dataclass(frozen=True)
class Application:
    """Sources go by relative paths, so that a stale profile still finds its static functions."""

    folder: Path
    compiler: str
    flags: tuple[str, ...]
    sources: Sequence[str]
    any_status: bool = False
    """Whether its exit status is a result, and no sign of failure."""

    def commands(self) -> list[Command]:
        folder = self.folder.absolute()
        return [Command(folder, folder / s, self.flags, s, self.compiler) for s in self.sources]

    def database(self, folder: Path) -> Path:
        return write_database(self.commands(), folder)

    def build(self, output: Path, *flags: str) -> Path:
        self._compile(output, "-w", *flags)
        return output

    def build_with(self, profile: Path, output: Path) -> int:
        """Returns how many warnings clang gave about the profile, inline functions included."""
        strict = ["-mllvm", "-no-pgo-warn-mismatch-comdat-weak=false"]
        log = self._compile(output, f"-fprofile-use={profile.absolute()}", *strict)
        return log.count("[-Wbackend-plugin]")

    def _compile(self, output: Path, *flags: str) -> str:
        linking = ["-lm", f"-Wl,-rpath,{tools.library_folder()}", "-o", str(output.absolute())]
        line = [*self.flags, *flags, *self.sources, *linking]
        return tools.run(self.compiler, *line, cwd=self.folder).stderr

    def run(self, executable: Path, arguments: Sequence[object], **environment: str) -> Process:
        command = [str(executable.absolute()), *map(str, arguments)]
        result = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, timeout=TIMEOUT
        )
        if result.returncode and not self.any_status:
            cause = result.stderr.decode(errors="replace").strip()
            raise HotorderError(f"{executable.name} ended with status {result.returncode}: {cause}")
        return result

    def train(
        self, executable: Path, arguments: Sequence[object], profile: Path, *earlier: Path
    ) -> Process:
        """Run an instrumented build, and save its counts with those of `earlier` profiles."""
        with tempfile.TemporaryDirectory() as folder, fixed_addresses():
            raw = Path(folder, "run.profraw")
            result = self.run(executable, arguments, LLVM_PROFILE_FILE=str(raw))
            tools.run("llvm-profdata", "merge", raw, *earlier, "-o", profile)
        return result
