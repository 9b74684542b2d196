"""config/releases.yaml, as the rules ask about it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from hotorder.experiment.documents import read_yaml
from hotorder.experiment.suites.manifest import ARCHIVES


class Pairs:
    """Its methods are input functions, of the wildcards `pair` and `side`."""

    def __init__(self, path: Path, config: Path) -> None:
        self._pairs = read_yaml(path)
        self._drivers = path.parent / "releases"
        self.names = list(self._pairs)
        self.timed = [name for name, pair in self._pairs.items() if "test" in pair]
        self.headers = [*sorted(self._drivers.glob("*.h")), config / "suites/open/driver.h"]

    def settings(self, wildcards: Any) -> Any:
        return self._pairs[wildcards.pair]

    def driver(self, wildcards: Any) -> Path:
        return Path(self._drivers, self.settings(wildcards)["driver"])

    def archive(self, side: str = "") -> Callable[[Any], Path]:
        def folder(wildcards: Any) -> Path:
            pair = self.settings(wildcards)
            release = pair[side or wildcards.side]
            return Path(ARCHIVES, pair["package"], release["version"], release["sha256"])

        return folder
