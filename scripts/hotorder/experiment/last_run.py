"""What the last run in this folder made, so that `snakemake --report FILE` needs no more words."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hotorder.core.files import write_text

FILE = Path(".snakemake/last_run.json")


def remember(config: dict[str, Any], targets: Iterable[str]) -> None:
    write_text(FILE, json.dumps({"config": config, "targets": sorted(targets)}, default=str))


def recall_for_report(config: dict[str, Any]) -> list[str]:
    """For a report with no target and no config, restore the last run's and give its targets."""
    if not (FILE.exists() and _is_bare_report()):
        return []
    last = json.loads(FILE.read_text())
    config.update(last["config"])
    return list(last["targets"])


def _is_bare_report() -> bool:
    """Snakemake does not tell a Snakefile what it is read for, so its own parser is asked."""
    if not any(word.startswith("--report") for word in sys.argv):
        return False
    from snakemake.cli import get_argument_parser

    given, _ = get_argument_parser().parse_known_args()
    chosen = given.targets or given.config or given.configfile or given.report_after_run
    return bool((given.report or given.reporter) and not chosen)
