"""The cases in which `refresh` stops with an error, since the profile that it wrote would mislead.

A *record* is a function's entry in the profile. It *fits* a function that has its name and its CFG
hash. The first two checks ask whether the profile was made from the old build at all, the next two
whether clang will find the new records, and the last whether they meet the user's limits.
`--partial` turns the first three off.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.demangle import readable
from hotorder.llvm.instrumented import Instrumented
from hotorder.match.edited_functions import find_records
from hotorder.refresh.counts import ProfiledFunction
from hotorder.refresh.pairing import FunctionPairing
from hotorder.refresh.report import Report


class Tolerances(NamedTuple):
    """The options `--partial`, `--min-kept` and `--max-guessed`. The last two are percentages."""

    partial: bool = False
    min_kept: float = 0
    max_guessed: float = 100


def require_same_version(pairing: FunctionPairing) -> None:
    """Refuse a profile that has an old function's name, but only with other hashes.

    It was then made from other sources, with other flags or by another LLVM. Further records beside
    one that fits are fine, as in a profile merged from several versions. And of the copies of an
    inline function only one needs a record that fits, since the linker drops the others.
    """
    inline = {old.key.symbol for old in pairing.records if old.inline}
    unrecorded = (f for f in pairing.old.functions if f not in pairing.records)
    left = [function for function in unrecorded if function.key.symbol not in inline]
    if unfit := find_records(left, pairing.unmatched_keys, any_hash=True):
        raise HotorderError(
            f"the profile is not that of the old build: {len(unfit)} functions differ, first "
            f"{readable(next(iter(unfit)).key.name)!r}; give the old build with the sources, flags "
            "and clang that it was made with, or --partial to do without those functions"
        )


def require_same_program(pairing: FunctionPairing) -> None:
    """Refuse the profile of another program, some of whose records fit by chance.

    Old functions without a record are no proof of that, since one build may hold several programs.
    But if there are any, at least one record must fit in a way that chance does not explain.
    """
    recorded = {old.key.name for old in pairing.records}
    absent = {old.key.name for old in pairing.old.functions} - recorded

    def is_convincing(old: ProfiledFunction) -> bool:
        callees = (+old.calls({})).keys()  # those that it called at least once
        # Unrelated programs share inline functions, such as those of the standard library. And a
        # run of this program would have left a record for each function that was called.
        if old.function.inline or not absent.isdisjoint(callees):
            return False
        # Most functions with a single counter have the same hash. And any program has a `main`,
        # which is suspect if other records fit nothing. These convince only by a callee that fits.
        is_suspect_main = old.function.name == "main" and bool(pairing.unmatched_keys)
        is_common = len(old.record.counters) == 1 or is_suspect_main
        return not (is_common and recorded.isdisjoint(callees))

    fitting = (ProfiledFunction.of(f, r) for f, r in pairing.records.items() if not r.is_pseudo)
    if recorded and absent and not any(map(is_convincing, fitting)):
        raise HotorderError(
            f"the profile is that of another program: it has no record of {len(absent)} of the old "
            f"build's {len(absent) + len(recorded)} functions, and the others are inline or fit "
            "only by chance; --partial uses them all the same"
        )


def require_final_folder(
    database: Path, commands: Sequence[Command], ran: Sequence[Instrumented]
) -> None:
    """Refuse a new build that is not in the folder where the release will be compiled.

    The name of a static function includes the path of its file. CMake generates some sources inside
    the build folder, as in a unity build, and names them by absolute paths. The records of their
    static functions are then of no use in any other build folder.

    So this applies to a CMake build folder apart from the sources, and to the functions that `ran`.
    A build that is configured with `-fprofile-use` is taken to be the release's.
    """
    folder = database.resolve().parent
    if (folder / "CMakeLists.txt").exists() or not (folder / "CMakeCache.txt").exists():
        return
    if any(command.uses_profile for command in commands):
        return
    for function in ran:
        file = Path(function.key.file)
        if file.is_absolute() and file.resolve().is_relative_to(folder):
            raise HotorderError(
                f"clang knows {readable(function.key.symbol)} by the path {file}, and would not "
                "find its record from another build folder; give --new the folder that you compile "
                "in, configured with -fprofile-use, or add --partial if this is that folder"
            )


def require_writable(kind: str, commands: Sequence[Command]) -> None:
    """Refuse a kind of profile that clang would not match with this build."""
    flags = [flag for command in commands for flag in command.flags]
    if kind == "cs" and any(flag.startswith("-flto") for flag in flags):
        raise HotorderError(
            "with -flto the linker places the second stage's counters, where hotorder cannot see "
            "them; use --kind ir for the first stage, and collect the second anew"
        )
    if kind == "sample" and "-fpseudo-probe-for-profiling" in flags:
        raise HotorderError(
            "hotorder writes sample profiles by line, and the new build has pseudo probes; "
            "leave out -fpseudo-probe-for-profiling, or use --kind ir"
        )


def require_shares(report: Report, limits: Tolerances) -> None:
    """Refuse a result with too few kept counts or too many guessed ones, and hint at the cause."""
    if report.shares.kept < limits.min_kept:
        cause = f"less than {limits.min_kept:g}% of the counts are kept"
    elif report.shares.guessed > limits.max_guessed:
        cause = f"more than {limits.max_guessed:g}% of the counts are guessed"
    else:
        return
    details = [
        str(report.shares),
        *(f"hot by a guess: {readable(n)}" for n in report.hot_guesses[:1]),
    ]
    details += report.failures[:1]
    raise HotorderError(f"{cause} ({'; '.join(details)}); collect a fresh profile")
