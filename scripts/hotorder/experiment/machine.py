"""Telling the machine's faults from a program's.

A program's fault is a result, which holds until the program changes. The machine's is raised as
an `OSError`, which fails the job, so that the next run does it again.
"""

import errno
import os
import re
import resource
import tempfile
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.llvm.execute import Limits

MEGABYTE = 1 << 20
ROOM_TO_BUILD = 256 * MEGABYTE
_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ENOMEM, errno.EMFILE)
_SYMPTOMS = re.compile(
    "|".join(map(os.strerror, _ERRORS))
    + "|File size limit exceeded|ERROR: out of memory|: Killed$|exit status -9$"
)


def fault_of_program(error: HotorderError, output: Path) -> str:
    """Why a build into the folder `output` failed, provided that the machine was not the cause.

    A tool that cannot write may just crash, so its message alone does not tell.
    """
    if _SYMPTOMS.search(str(error)):
        raise OSError(str(error))
    for folder in (output, Path(tempfile.gettempdir())):
        require_room(folder, ROOM_TO_BUILD)
    return str(error)


def require_room(folder: Path, size: int) -> None:
    """Make a file of `size` bytes, which meets a full disk, a quota and `ulimit -f` alike."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            os.posix_fallocate(file.fileno(), 0, size)
    except OSError as error:
        raise OSError(f"cannot write {size // MEGABYTE} MB in {folder}: {error.strerror}") from None


def require_limits(limits: Limits) -> None:
    """Refuse to run a program under tighter limits than the configuration's."""
    for flag, kind, key, needed in (
        ("-f", resource.RLIMIT_FSIZE, "megabytes", limits.megabytes * MEGABYTE),
        ("-d", resource.RLIMIT_DATA, "megabytes", limits.megabytes * MEGABYTE),
        ("-t", resource.RLIMIT_CPU, "seconds", limits.seconds + 1),
    ):
        if 0 <= resource.getrlimit(kind)[1] < needed:
            raise OSError(f"`ulimit {flag}` allows less than limits.{key}; raise it, or lower that")
