"""How much of a fresh profile a stale and a refreshed one have."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from hotorder.core.cfg import Detail
from hotorder.core.errors import HotorderError
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.releases import Pair
from hotorder.formats import profdata
from hotorder.llvm.clang import compile_until
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.read import read_module
from hotorder.match import histogram
from hotorder.match.alignment import Alignment, BlockMatch
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.predict.driver import with_model
from hotorder.refresh.builds import compiled
from hotorder.refresh.driver import refreshed
from hotorder.refresh.report import Outcome, Report

_read_opcodes = cache(lambda module: read_module(module, Detail.OPCODES))


def refresh_release(
    old: Application, new: Application, stale: Path, model: Path, ours: Path, rival: Path
) -> Report:
    """Refresh the old release's profile twice: as we do, and with the thesis's matcher."""
    profile, predictor = profdata.read(stale), with_model(PREDICTORS[DEFAULT_PREDICTOR], model)
    builds = [old.commands(), new.commands()]
    with compiled(builds, profile.flags, 1, lambda *_: None) as (olds, news):
        for failure in (olds.failures | news.failures).values():
            raise HotorderError(failure)
        result, report = refreshed(profile, olds, news, predictor)
        profdata.write(result, ours)
        profdata.write(refreshed(profile, olds, news, predictor, match=_by_histogram)[0], rival)
    return report


def measure(
    pair: Pair, new: Application, report: Report, profiles: Mapping[str, Path], fresh: Path
) -> dict[str, object]:
    """The pair's row of the table. The `fresh` profile is used here alone."""
    ran = {key.name for key, record in profdata.read(fresh).records.items() if any(record.counters)}
    facts = {
        "releases": f"{pair['old']['release']} to {pair['new']['release']}",
        "held out": "yes" if pair.get("held_out") else "no",
        "functions": len(report.functions),
        "ran": len(ran),
        "ran and changed": len(ran - set(report.named(Outcome.KEPT))),
        "mismatches, stale": mismatches(new, profiles["stale"]),
        "mismatches, refreshed": mismatches(new, profiles["refreshed"]),
    }
    return facts | {name: profdata.overlap(path, fresh) for name, path in profiles.items()}


def mismatches(program: Application, profile: Path) -> int:
    """How many warnings clang gives about the profile, inline functions included."""
    flags = [f"-fprofile-use={profile.absolute()}"]
    flags += ["-mllvm", "-no-pgo-warn-mismatch-comdat-weak=false"]
    logs = (compile_until(c, flags, "PGOInstrumentationUse") for c in program.commands())
    return sum(log.count("[-Wbackend-plugin]") for log in logs)


def _by_histogram(old: Instrumented, new: Instrumented) -> Alignment:
    """The thesis's best matcher in the place of ours; all else stays."""
    pairs = histogram.match(*(_read_opcodes(f.module)[f.name] for f in (old, new)))
    return {block: BlockMatch(original, 1.0) for original, block in pairs.items()}
