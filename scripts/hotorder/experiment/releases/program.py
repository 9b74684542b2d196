"""One release of a library with our driver, built and run as its users would."""

import glob
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.execute import fixed_addresses

LEVEL = "-O2"
TIMEOUT = 600

type Pair = Mapping[str, Any]
"""An entry of config/releases.yaml."""


@dataclass(frozen=True)
class Program:
    """Sources go by relative paths, so that a stale profile still finds its static functions."""

    pair: Pair
    archive: Path
    driver: Path

    @property
    def sources(self) -> list[str]:
        found = (sorted(glob.glob(each, root_dir=self.archive)) for each in self.pair["sources"])
        return [*(source for sources in found for source in sources), str(self.driver.absolute())]

    @property
    def flags(self) -> list[str]:
        return [LEVEL, "-DNDEBUG", *self.pair["cflags"]]

    @property
    def compiler(self) -> str:
        return "clang" if self.driver.suffix == ".c" else "clang++"

    def commands(self) -> list[Command]:
        folder = self.archive.absolute()
        return [Command(folder, folder / s, self.compiler, (*self.flags, s)) for s in self.sources]

    def build(self, output: Path, *flags: str, sources: Sequence[str | Path] = ()) -> Path:
        linking = ["-lm", "-rpath", str(tools.library_folder()), "-o", str(output.absolute())]
        inputs = sources or self.sources
        tools.run(self.compiler, *self.flags, "-w", *flags, *inputs, *linking, cwd=self.archive)
        return output

    def run(self, executable: Path, arguments: str, **environment: str) -> bytes:
        """The output for the `train` or the `test` arguments."""
        command = [str(executable.absolute()), *map(str, self.pair[arguments])]
        result = subprocess.run(
            command, cwd=self.archive, env=environment, capture_output=True, timeout=TIMEOUT
        )
        if result.returncode:
            cause = result.stderr.decode(errors="replace").strip()
            raise HotorderError(f"{executable.name} ended with status {result.returncode}: {cause}")
        return result.stdout

    def train(self, executable: Path, profile: Path, *earlier: Path) -> None:
        """Run an instrumented build, and save its counts with those of `earlier` profiles."""
        with tempfile.TemporaryDirectory() as folder, fixed_addresses():
            raw = Path(folder, "run.profraw")
            self.run(executable, "train", LLVM_PROFILE_FILE=str(raw))
            tools.run("llvm-profdata", "merge", raw, *earlier, "-o", profile)


def profile(settings: Pair, archive: Path, inputs: Path, driver: Path, profdata: Path) -> None:
    """The profile of the release in `archive`, on the files of the one in `inputs`."""
    with tempfile.TemporaryDirectory() as folder:
        counting = Path(folder, "instrumented")
        Program(settings, archive, driver).build(counting, "-fprofile-generate")
        Program(settings, inputs, driver).train(counting, profdata)
