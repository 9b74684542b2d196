"""What `refresh` costs from a snapshot, beside compiling the same files."""

import tempfile
from dataclasses import replace
from pathlib import Path

from hotorder import api
from hotorder.experiment.clock import timed
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.interfaces import command_cost

EDIT = "\nint added(int n) { return n > 3 ? n * n : added(n + 1); }\n"


def measure(
    old: Application, new: Application, stale: Path, fresh: Path, model: Path
) -> dict[str, float]:
    """In CPU seconds of the whole command. The one file that changes is the driver."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        snapshot, cache, driver = folder / "snapshot", folder / "cache", Path(new.sources[-1])

        def refresh(program: Application) -> float:
            files = snapshot, "--new", program.database(folder), "-o", folder / "out"
            return command_cost("refresh", *files, "--cache", cache, "--model", model, "-j1")[0]

        (copy := folder / driver.name).write_text(driver.read_text())
        flags, sources = (*new.flags, f"-I{driver.parent}"), [*new.sources[:-1], str(copy)]
        edited = replace(new, flags=flags, sources=sources)
        api.snapshot(stale, old.database(folder), snapshot, jobs=1, cache=False)
        row = {
            "snapshot (kB)": snapshot.stat().st_size / 1000,
            "profile (kB)": stale.stat().st_size / 1000,
            "build": timed(lambda: edited.build(folder / "a.out"))[1],
            "all changed": refresh(edited),
        }
        api.snapshot(fresh, edited.database(folder), snapshot, jobs=1, cache=cache)
        copy.write_text(driver.read_text() + EDIT)
        alone = replace(edited, sources=[str(copy)])
        row["one file"] = timed(lambda: alone.build(folder / "one.o", "-c"))[1]
        return row | {"one changed": refresh(edited)}
