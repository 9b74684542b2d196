"""What every script in workflow/scripts does around its work."""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hotorder.core.errors import HotorderError

type Files = dict[str, Any]
"""A rule's named inputs or outputs, each a `Path` or a list of them."""


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[Files, Files]]:
    """Gives the rule's inputs and outputs, logs to its log, and ends on bad input with one line."""
    logging.basicConfig(filename=snakemake.log[0], filemode="w", format="%(asctime)s %(message)s")
    logging.getLogger("hotorder").setLevel(logging.INFO)
    gc.set_threshold(1_000_000)  # IR is many small objects, of which few are in cycles
    try:
        yield _paths(snakemake.input), _paths(snakemake.output)
    except (HotorderError, OSError) as error:
        logging.error(error)
        sys.exit(f"hotorder: {error}")


def _paths(named: Any) -> Files:
    return {k: Path(v) if isinstance(v, str) else [*map(Path, v)] for k, v in named.items()}
