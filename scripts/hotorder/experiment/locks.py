"""Keeping two runs out of one folder. Unlike Snakemake's lock, these end with their process."""

import fcntl
import os
import sys

from hotorder.core.errors import HotorderError

RUN, JOBS = ".snakemake/run.lock", ".snakemake/jobs.lock"
JOB_PREFIX = f"exec 9<>{JOBS}; flock --shared 9; "
"""What the shell runs before each job, which then holds its share of the lock until it ends."""


def take_folder() -> None:
    """Refuse to start beside another run, and wait for jobs that outlived a killed one."""
    if not _try_lock(os.open(RUN, os.O_RDWR | os.O_CREAT, 0o666)):
        raise HotorderError("another run is at work in this folder")
    with open(JOBS, "a") as jobs:
        if not _try_lock(jobs.fileno()):
            print("hotorder: waiting for the jobs of an earlier run to end", file=sys.stderr)
            fcntl.flock(jobs, fcntl.LOCK_EX)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
