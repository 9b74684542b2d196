"""The options and the progress of the commands that compile a whole build."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from hotorder.cli.parsing import positive

STEPS = 10
"""How many lines of progress go to a log. A terminal gets one line that is redrawn."""


def add_compiling(parser: ArgumentParser) -> None:
    about = "compilers at once (default: all cores)"
    parser.add_argument("-j", "--jobs", type=positive, help=about)
    about = "where compiled files are kept (default: ~/.cache/hotorder)"
    parser.add_argument("--cache", type=Path, default=True, metavar="DIR", help=about)
    parser.add_argument("--no-cache", dest="cache", action="store_false", help="keep none")


def compiling_options(options: Namespace) -> dict[str, Any]:
    """What `add_compiling` parsed, as the API's keywords."""
    return {"jobs": options.jobs, "cache": options.cache, "progress": _show_progress}


def _show_progress(done: int, total: int) -> None:
    line = f"hotorder: read {done} of {total} files"
    if sys.stderr.isatty():
        print(line, end="\r" if done < total else "\n", file=sys.stderr, flush=True)
    elif done and done * STEPS // total > (done - 1) * STEPS // total:
        print(line, file=sys.stderr)
