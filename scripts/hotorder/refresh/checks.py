"""What `refresh` refuses, since the profile that it wrote would mislead."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools
from hotorder.llvm.compile_commands import Command
from hotorder.llvm.instrumented import Instrumented
from hotorder.match.edited_functions import find_records
from hotorder.refresh.evidence import Measured
from hotorder.refresh.lineage import Lineage
from hotorder.refresh.report import Report


class Tolerances(NamedTuple):
    """What the user puts up with. The shares are in percent."""

    partial: bool = False
    min_kept: float = 0
    max_guessed: float = 100


def require_fit(lineage: Lineage) -> None:
    """A function may have records of other versions too, as long as one of them fits.

    Of the copies of an inline function, one is enough: the linker drops the others.
    """
    copied = {old.key.symbol for old in lineage.keys if old.inline}
    left = [
        f for f in lineage.old.functions if f not in lineage.keys and f.key.symbol not in copied
    ]
    if unfit := find_records(left, lineage.unclaimed, any_hash=True):
        raise HotorderError(
            f"the profile is not that of the old build: {len(unfit)} functions differ, first "
            f"{next(iter(unfit)).key.name!r}; use the sources, flags and LLVM (now "
            f"{tools.version()}) that it was made with, or --partial to do without those functions"
        )


def require_kinship(lineage: Lineage) -> None:
    """Any two programs share inline functions, and simple functions such as `main` share hashes.

    So where functions lack records, one that is neither must fit, with all that it called.
    """
    recorded = {old.key.name for old in lineage.keys}
    absent = {old.key.name for old in lineage.old.functions} - recorded
    foreign = bool(lineage.unclaimed)

    def tells(old: Measured) -> bool:
        callees = (+old.calls({})).keys()
        common = len(old.record.counters) == 1 or (old.function.name == "main" and foreign)
        return (
            not (common and recorded.isdisjoint(callees))
            and not old.function.inline
            and absent.isdisjoint(callees)
        )

    if absent and not any(map(tells, lineage.measured.values())):
        raise HotorderError(
            f"the profile is that of another program: it has no record of {len(absent)} of the old "
            f"build's {len(absent) + len(recorded)} functions, and the others are inline or fit "
            "only by chance; --partial uses them all the same"
        )


def require_final_folder(
    database: Path, commands: Sequence[Command], ran: Sequence[Instrumented]
) -> None:
    """CMake names the sources that it generates, as in a unity build, by absolute paths.

    The name of a static function has that path, so its record serves no other build folder.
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
                f"clang knows {function.key.symbol} by the path {file}, and would not find its "
                "record from another build folder; give --new the folder that you compile in, "
                "configured with -fprofile-use, or add --partial if this is that folder"
            )


def require_shares(report: Report, limits: Tolerances) -> None:
    if report.shares.kept < limits.min_kept:
        cause = f"less than {limits.min_kept:g}% of the counts are kept"
    elif report.shares.guessed > limits.max_guessed:
        cause = f"more than {limits.max_guessed:g}% of the counts are guessed"
    else:
        return
    details = [str(report.shares), *(f"hot by a guess: {n}" for n in report.hot_guesses[:1])]
    details += report.failures[:1]
    raise HotorderError(f"{cause} ({'; '.join(details)}); collect a fresh profile")
