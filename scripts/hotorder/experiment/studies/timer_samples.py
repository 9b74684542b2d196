"""What a profile from `perf record -e cpu-clock` is worth, to clang and to BOLT."""

import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from hotorder import api
from hotorder.core.errors import HotorderError
from hotorder.experiment.studies import sample_baselines
from hotorder.experiment.studies.application import Application
from hotorder.experiment.studies.releases import Pair
from hotorder.formats import perf
from hotorder.formats.profdata import overlap
from hotorder.llvm import tools
from hotorder.llvm.elf import read_binaries

SECONDS, FREQUENCY = 5, 4000
"""The frequency is perf's default."""
DENSE_FREQUENCY, DENSE_SECONDS, SIZES = 25_000, 8, (1000, 5000, 20_000, 100_000)
"""Accuracy is measured on random parts of a recording with more samples."""
FOR_BOLT = ("-fno-pic", "-no-pie", "-Wl,--emit-relocs")
"""BOLT leaves alone a function whose position-independent jump table it cannot follow."""
BOLT_OPTIONS = (
    "-reorder-blocks=ext-tsp",
    "-reorder-functions=cdsort",
    "-split-functions",
    "-split-all-cold",
)
BASELINES = {
    **dict.fromkeys(
        ("instrumentation", "raw samples", "spread samples, profi", "hotorder"),
        ("none", "instrumentation"),
    ),
    **dict.fromkeys(
        ("BOLT, instrumentation", "BOLT, perf2bolt -nl", "BOLT, hotorder", "BOLT, clang's profile"),
        ("none-for-BOLT", "BOLT, instrumentation"),
    ),
}
"""As `stale_speed.BASELINES`."""


def find_bolt(chosen: str | None) -> Path:
    """The real file, since BOLT looks for its runtime library beside that."""
    names = [chosen] if chosen else ["llvm-bolt", *(f"llvm-bolt-{n}" for n in range(40, 17, -1))]
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        raise HotorderError(f"found no {names[0]}; install BOLT, or name it in the config key bolt")
    return Path(found).resolve()


def build_sampled(program: Application, builds: Path) -> None:
    """The two plain builds, which are recorded and are the baselines of the times.

    perf2bolt finds no binary whose name has a space.
    """
    builds.mkdir()
    program.build(builds / "none", "-g")
    program.build(builds / "none-for-BOLT", "-g", *FOR_BOLT)


def record(
    program: Application,
    executable: Path,
    arguments: Sequence[object],
    output: Path,
    frequency: int = FREQUENCY,
    seconds: float = SECONDS,
) -> None:
    """Run it again and again for so long."""
    loop = ["timeout", str(seconds), "sh", "-c", 'while "$@"; do :; done', "sh"]
    options = ["-q", "--no-buildid-cache", "-e", "cpu-clock", "-F", str(frequency)]
    result = subprocess.run(
        [
            "perf",
            "record",
            *options,
            "-o",
            output.absolute(),
            *loop,
            executable.absolute(),
            *map(str, arguments),
        ],
        cwd=program.folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if result.returncode != 124:  # that of `timeout`
        raise HotorderError(f"cannot record {executable}: {tools.first_error(result.stderr)}")


def build_with_clang(
    program: Application, plain: Path, recording: Path, fresh: Path, model: Path, builds: Path
) -> None:
    builds.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        ours, raw, spread = (Path(folder, name) for name in ("ours", "raw", "spread"))
        database = program.database(Path(folder))
        api.refresh(recording, None, database, ours, binary=plain, model=model, jobs=1, cache=False)
        sample_baselines.write_profiles(recording, plain, raw, spread)
        program.build_with(fresh, builds / "instrumentation")
        program.build(builds / "raw samples", f"-fprofile-sample-use={raw}")
        profi = f"-fprofile-sample-use={spread}", "-fsample-profile-use-profi"
        program.build(builds / "spread samples, profi", *profi)
        if program.build_with(ours, builds / "hotorder"):
            raise HotorderError("clang found a mismatch in the profile from samples")


def build_with_bolt(
    pair: Pair,
    program: Application,
    plain: Path,
    recording: Path,
    fresh: Path,
    bolt: Path,
    builds: Path,
) -> None:
    def run_bolt(output: Path, *options: str | Path) -> Path:
        line: list[str | Path] = [bolt, plain, *options, "-o", output]
        result = subprocess.run(line, capture_output=True, text=True)
        if result.returncode:
            raise HotorderError(f"BOLT failed: {tools.first_error(result.stderr)}")
        return output

    builds.mkdir()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        profiles = {n: folder / f"{i}.fdata" for i, n in enumerate(BASELINES) if "BOLT" in n}
        own, no_lbr, sampled, counted = profiles.values()
        counting = run_bolt(folder / "a.out", "-instrument", f"-instrumentation-file={own}")
        program.run(counting, pair["train"])
        run_bolt(no_lbr, "-aggregate-only", "-nl", "-p", recording)
        api.refresh(recording, None, plain, sampled, kind="bolt")
        api.refresh(
            fresh, program.database(folder), plain, counted, kind="bolt", jobs=1, cache=False
        )
        for build, profile in profiles.items():
            run_bolt(builds / build, f"-data={profile}", *BOLT_OPTIONS)


def accuracy(
    program: Application, plain: Path, recording: Path, fresh: Path, model: Path
) -> Iterator[dict[str, float]]:
    """The overlap with the `fresh` profile, from each of the `SIZES` of the samples in `plain`."""
    script = ["perf", "script", "--force", "--input", str(recording), "--show-mmap-events"]
    lines = subprocess.run(
        script, capture_output=True, errors="replace", check=True
    ).stdout.splitlines()
    events = [line for line in lines if "PERF_RECORD_" in line]
    samples = [line for line in lines if line.endswith(f"/{plain.name})")]
    with tempfile.TemporaryDirectory() as name:
        part, output, cache = (Path(name, each) for each in ("part", "output", "cache"))
        database = program.database(Path(name))
        for size in (size for size in SIZES if size <= len(samples)):
            part.write_text("\n".join([*Random(size).sample(samples, size), *events]))
            report = api.refresh(
                part, None, database, output, binary=plain, model=model, jobs=1, cache=cache
            )
            assert report.sampling
            _, used, sparse = report.sampling
            yield {
                "samples": size,
                "used": used,
                "sparse": sparse,
                "overlap": overlap(output, fresh),
            }


def reading_times(plain: Path, recording: Path) -> dict[str, float]:
    """CPU seconds of `perf script`, and of our reader with the perf that it runs."""

    def seconds() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    start, script = seconds(), ["perf", "script", "--force", "--input", str(recording)]
    subprocess.run(script, stdout=subprocess.DEVNULL, check=True)
    between = seconds()
    total = perf.read([recording], read_binaries([plain])).total
    return {"samples": total, "perf script": between - start, "hotorder": seconds() - between}
