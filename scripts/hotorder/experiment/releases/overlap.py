"""The first study: how much of a fresh profile a stale and a refreshed one have."""

import json
import re
import tempfile
from functools import cache
from pathlib import Path

from hotorder.core.cfg import Detail
from hotorder.core.errors import HotorderError
from hotorder.experiment.releases.program import Pair, Program
from hotorder.llvm import profdata, tools
from hotorder.llvm.clang import compile_until
from hotorder.llvm.counters import Counted
from hotorder.llvm.read import read_module
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.project import histogram
from hotorder.stale import refresh
from hotorder.stale.align import Matching
from hotorder.stale.builds import compiled
from hotorder.stale.report import Outcome

_read_opcodes = cache(lambda module: read_module(module, Detail.OPCODES))


def measure(
    pair: str,
    settings: Pair,
    old: Path,
    new: Path,
    driver: Path,
    stale: Path,
    fresh: Path,
    refreshed: Path,
    row: Path,
) -> None:
    """Refresh the old release's profile. The fresh one is used only to score the result."""
    programs = [Program(settings, archive, driver) for archive in (old, new)]
    profile, predictor = profdata.read(stale), PREDICTORS[DEFAULT_PREDICTOR]
    builds = [program.commands() for program in programs]
    with compiled(builds, profile.flags, 1, lambda *_: None) as (olds, news):
        for failure in (olds.failures | news.failures).values():
            raise HotorderError(failure)
        ours, report = refresh.refreshed(profile, olds, news, predictor)
        rival, _ = refresh.refreshed(profile, olds, news, predictor, match=_by_histogram)
    profdata.write(ours, refreshed)
    with tempfile.TemporaryDirectory() as folder:
        profdata.write(rival, other := Path(folder, "histogram.profdata"))
        profiles = {"stale": stale, "histogram": other, "refreshed": refreshed}
        overlaps = {name: overlap(path, fresh) for name, path in profiles.items()}

    ran = {key.name for key, record in profdata.read(fresh).records.items() if any(record.counters)}
    facts = {
        "library": pair,
        "releases": f"{settings['old']['release']} to {settings['new']['release']}",
        "held out": "yes" if settings.get("held_out") else "no",
        "functions": len(report.functions),
        "ran": len(ran),
        "ran and changed": len(ran - set(report.named(Outcome.KEPT))),
        "mismatches, stale": mismatches(programs[1], stale),
        "mismatches, refreshed": mismatches(programs[1], refreshed),
    }
    row.write_text(json.dumps(facts | overlaps))


def overlap(profile: Path, fresh: Path) -> float:
    """In percent, as `llvm-profdata` measures it."""
    answer = tools.run("llvm-profdata", "overlap", profile, fresh).stdout
    return float(re.findall(r"Edge profile overlap: ([\d.]+)%", answer)[0])


def mismatches(program: Program, profile: Path) -> int:
    """How many warnings clang gives about the profile, inline functions included."""
    flags = [f"-fprofile-use={profile.absolute()}"]
    flags += ["-mllvm", "-no-pgo-warn-mismatch-comdat-weak=false"]
    logs = (compile_until(c, flags, "PGOInstrumentationUse") for c in program.commands())
    return sum(log.count("[-Wbackend-plugin]") for log in logs)


def _by_histogram(old: Counted, new: Counted) -> Matching:
    """The thesis's best matcher in the place of ours; all else stays."""
    pairs = histogram.match(*(_read_opcodes(f.module)[f.name] for f in (old, new)))
    return {block: (original, 1.0) for original, block in pairs.items()}
