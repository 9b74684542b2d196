"""How much of a fresh profile a stale and a refreshed one have."""

import tempfile
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.releases import Pair
from hotorder.formats import profdata
from hotorder.llvm.clang import dump_after
from hotorder.llvm.compilers import toolchain_of
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.read import read_module
from hotorder.llvm.views import View, Viewpoint
from hotorder.match import hash as by_hash
from hotorder.match import histogram
from hotorder.match.alignment import Alignment, BlockMatch, align
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.predict.driver import with_model
from hotorder.project import PROJECTORS
from hotorder.refresh.builds import compiling
from hotorder.refresh.carry_program import Aligner
from hotorder.refresh.driver import refreshed
from hotorder.refresh.predictions import predictor_for
from hotorder.refresh.report import Outcome, Report
from hotorder.refresh.snapshot import Stage

_read = cache(read_module)


def refresh_release(
    old: Application, new: Application, stale: Path, model: Path, outputs: Mapping[str, Path]
) -> Report:
    """Refresh the old release's profile as we do, and with each of the thesis's matchers."""
    profile, predictor = profdata.read(stale), with_model(PREDICTORS[DEFAULT_PREDICTOR], model)
    toolchains = [toolchain_of(program.commands()) for program in (old, new)]
    with compiling(1) as compiler:
        olds, news = (compiler.build(each, Viewpoint(View.IR)) for each in toolchains)
        for failure in {**olds.failures, **news.failures}.values():
            raise HotorderError(failure)
        predict = predictor_for(predictor, toolchains[1].llvm)
        matchers: dict[str, Aligner] = {
            "hash": partial(_by_thesis, "hash"),
            "histogram": partial(_by_thesis, "histogram"),
            "refreshed": align,
        }
        for name, match in matchers.items():
            result, report = refreshed(Stage(profile, olds), news, predict, match)
            profdata.write(result, outputs[name])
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
    with tempfile.TemporaryDirectory() as scratch:
        folders = (Path(tempfile.mkdtemp(dir=scratch)) for _ in program.sources)
        logs = [
            dump_after(command, flags, ("pgo-instr-use", "pgo-icall-prom"), folder)[1]
            for command, folder in zip(program.commands(), folders, strict=True)
        ]
    return sum(log.count("[-Wbackend-plugin]") for log in logs)


def _by_thesis(matcher: str, old: Instrumented, new: Instrumented) -> Alignment:
    """One of the thesis's matchers in the place of ours; all else stays."""
    functions = (_read(f.module, PROJECTORS[matcher].detail)[f.name] for f in (old, new))
    pairs = (histogram if matcher == "histogram" else by_hash).match(*functions)
    return {block: BlockMatch(original, 1.0) for original, block in pairs.items()}
