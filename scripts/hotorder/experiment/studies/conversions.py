"""What is left of a profile that `refresh` converts to another kind, level or compiler.

Each conversion profiles a library in one way, refreshes that for a build made in another, and
compares the result with that build's own profile. It also leaves the builds that are to be timed.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hotorder import api
from hotorder.core.errors import HotorderError
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.releases import Pair
from hotorder.formats import profdata, sample
from hotorder.formats.profdata import CONTEXT_SENSITIVE, Profdata, overlap
from hotorder.llvm import tools
from hotorder.llvm.tools import Installation

type Row = dict[str, object]


@dataclass(frozen=True)
class Trial:
    """One library. `fresh` is the profile of `new` at -O2, and is used only to compare with."""

    pair: Pair
    old: Application
    previous: Application
    """The minor release before the new one."""
    new: Application
    fresh: Path
    newer: Installation | None
    model: Path
    scratch: Path
    builds: Path

    def trained(self, program: Application, *flags: str, earlier: Path | None = None) -> Path:
        """Any release runs on the files of the new one."""
        folder = self.folder()
        counting = program.build(folder / "a.out", *flags)
        self.new.train(counting, self.pair["train"], folder / "profile", *filter(None, [earlier]))
        return folder / "profile"

    def database(self, program: Application) -> Path:
        return program.database(self.folder())

    def refreshed(self, profile: Path, old: Path, new: Path, kind: str = "ir") -> Path:
        output, cache = self.folder() / "refreshed", self.scratch / "cache"
        report = api.refresh(
            profile, old, new, output, kind=kind, model=self.model, jobs=1, cache=cache
        )
        for failure in report.failures:
            raise HotorderError(failure)
        return output

    def compared(self, name: str, given: Path | None, converted: Path, fresh: Path) -> Row:
        """The row of a conversion to `ir`. `given` is its input, if that is of this kind too."""
        return {
            "conversion": name,
            "mismatches": self.new.build_with(converted, self.builds / name),
            "unconverted": overlap(given, fresh) if given else float("nan"),
            "converted": overlap(converted, fresh),
        }

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


def _from_frontend(trial: Trial) -> Iterator[Row]:
    given, build = trial.trained(trial.new, "-fprofile-instr-generate"), trial.database(trial.new)
    trial.new.build_with(given, trial.builds / "front end, unconverted")
    yield trial.compared("front end", None, trial.refreshed(given, build, build), trial.fresh)


def _from_size(trial: Trial) -> Iterator[Row]:
    small = replace(trial.new, flags=(*trial.new.flags, "-Os"))
    given = trial.trained(small, "-fprofile-generate")
    trial.new.build_with(given, trial.builds / "from -Os, unconverted")
    converted = trial.refreshed(given, trial.database(small), trial.database(trial.new))
    yield trial.compared("from -Os", given, converted, trial.fresh)


def _from_gcc(trial: Trial) -> Iterator[Row]:
    compiler = shutil.which("g++" if "++" in trial.new.compiler else "gcc") or ""
    theirs, folder = replace(trial.new, compiler=compiler), trial.folder()
    objects = []
    for number, source in enumerate(theirs.sources):  # two may have one name
        objects.append(str(folder / f"{number}-{Path(source).stem}.o"))
        replace(theirs, sources=[source]).build(Path(objects[-1]), "-fprofile-generate", "-c")
    counting = replace(theirs, sources=objects).build(folder / "a.out", "-fprofile-generate")
    theirs.run(counting, trial.pair["train"])
    converted = trial.refreshed(folder, trial.database(theirs), trial.database(trial.new))
    yield trial.compared("GCC", None, converted, trial.fresh)


def _to_newer_clang(trial: Trial) -> Iterator[Row]:
    """The profile that is converted is the fresh one of the older clang."""
    assert trial.newer
    with tools.CHOSEN.set(trial.newer):
        build, fresh = trial.database(trial.new), trial.trained(trial.new, "-fprofile-generate")
    converted = trial.refreshed(trial.fresh, trial.database(trial.new), build)
    with tools.CHOSEN.set(trial.newer):
        trial.new.build(trial.builds / "newer clang, none")
        trial.new.build_with(fresh, trial.builds / "newer clang, fresh")
        trial.new.build_with(trial.fresh, trial.builds / "newer clang, unconverted")
        row = trial.compared("newer clang", trial.fresh, converted, fresh)
    yield row


def _context_sensitive(trial: Trial) -> Iterator[Row]:
    """A second stage's hashes depend on the first, so the fresh one is collected on our first."""

    def second_stage(program: Application, first: Path) -> Path:
        flags = f"-fprofile-use={first}", "-fcs-profile-generate"
        return trial.trained(program, *flags, earlier=first)

    given = second_stage(trial.previous, trial.trained(trial.previous, "-fprofile-generate"))
    builds = trial.database(trial.previous), trial.database(trial.new)
    converted, first = (trial.refreshed(given, *builds, kind) for kind in ("cs", "ir"))
    trial.new.build_with(given, trial.builds / "CS, unconverted")
    mismatches = trial.new.build_with(converted, trial.builds / "CS")
    for stage, fresh in enumerate((trial.fresh, second_stage(trial.new, first))):
        alone = [_stage_alone(path, stage, trial.folder()) for path in (given, converted, fresh)]
        yield {
            "conversion": f"CS, stage {stage + 1}",
            "mismatches": mismatches,
            "unconverted": overlap(alone[0], alone[2]),
            "converted": overlap(alone[1], alone[2]),
        }


def _stage_alone(profile: Path, stage: int, folder: Path) -> Path:
    """`llvm-profdata overlap` adds up both stages and divides by the sum of one."""
    records = profdata.read(profile).stages()[stage].records
    unmarked = {k._replace(hash=k.hash & ~CONTEXT_SENSITIVE): r for k, r in records.items()}
    profdata.write(Profdata([":ir"], unmarked), folder / "stage")
    return folder / "stage"


def _stale_samples(trial: Trial) -> Iterator[Row]:
    """A sample profile of the old release, beside clang's own matching, which came after LLVM 18.

    Few machines have branch records, so each release's samples are made from its exact counts.
    """
    assert trial.newer
    stale = trial.trained(trial.old, "-fprofile-generate")
    ours = trial.database(trial.old), trial.database(trial.new)
    with tools.CHOSEN.set(trial.newer):
        old, new = trial.database(trial.old), trial.database(trial.new)
    given = trial.refreshed(stale, ours[0], old, "sample")
    fresh = trial.refreshed(trial.fresh, ours[1], new, "sample")
    converted = trial.refreshed(given, old, new, "sample")
    salvage = ["-mllvm", "-salvage-stale-profile"]
    with tools.CHOSEN.set(trial.newer):
        for name, profile, options in (
            ("samples, unconverted", given, ["-mllvm", "-salvage-stale-profile=false"]),
            ("samples, salvaged", given, salvage),
            ("samples", converted, []),
            ("samples, fresh", fresh, []),
        ):
            trial.new.build(trial.builds / name, f"-fprofile-sample-use={profile}", *options)
        yield {
            "conversion": "samples",
            "unconverted": sample.overlap(given, fresh),
            "converted": sample.overlap(converted, fresh),
        }


CONVERSIONS: dict[str, Callable[[Trial], Iterator[Row]]] = {
    "frontend": _from_frontend,
    "size": _from_size,
    "gcc": _from_gcc,
    "cs": _context_sensitive,
    "newer": _to_newer_clang,
    "samples": _stale_samples,
}
SIDES = ("old", "previous", "new")


def convert(
    name: str,
    pair: Pair,
    programs: Sequence[Application],
    fresh: Path,
    newer: str | None,
    model: Path,
    builds: Path,
) -> list[Row]:
    """`programs` are the releases of the `SIDES`. `builds` gets the executables to be timed."""
    builds.mkdir(parents=True)
    old, previous, new = programs
    llvm = tools.installation_of(newer) if newer else None
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(
            pair, old, previous, new, fresh.absolute(), llvm, model, Path(scratch), builds
        )
        return list(CONVERSIONS[name](trial))
