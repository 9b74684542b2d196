"""A progress bar in the place of Snakemake's lines about each job.

This is a logger plugin, which Snakemake finds by the name of the package. Both profiles choose it
with `logger: hotorder`. It leaves the log file whole. The plugin `rich` would print several lines
for each job, and no time left.
"""

import logging
import re
import sys
from typing import Any

from snakemake.logging import ColorizingTextHandler
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from snakemake_logger_plugin_hotorder.progress import Progress

ROUTINE = re.compile(
    r"Assuming unrestricted|Building DAG|Using shell|Conda environments|Select jobs|Touching output"
    r"|Job rate limit|Job \d+ has been submitted"
)
"""The messages to hide among those that belong to no event. All others are shown."""


class LogHandler(LogHandlerBase):
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._text = ColorizingTextHandler(self.common_settings.nocolor, sys.stderr)
        self._progress: Progress | None = None

    @property
    def writes_to_stream(self) -> bool:
        """An option that asks for more or for less gets Snakemake's own output."""
        options = ("dryrun", "verbose", "quiet", "printshellcmds", "debug_dag")
        return not any(getattr(self.common_settings, option) for option in options)

    def emit(self, record: logging.LogRecord) -> None:
        if not self.writes_to_stream:
            return
        event = getattr(record, "event", None)
        if record.levelno > logging.INFO or not (event or ROUTINE.match(record.getMessage())):
            self._text.setFormatter(self.formatter)
            with tqdm.external_write_mode(sys.stderr):
                self._text.emit(record)
        else:
            self._follow(event, vars(record))

    def close(self) -> None:
        if self._progress:
            self._progress.close()
        super().close()

    def _follow(self, event: LogEvent | None, fields: dict[str, Any]) -> None:
        if event == LogEvent.RUN_INFO and "stats" in fields:
            jobs = {rule: count for rule, count in fields["stats"].items() if rule != "total"}
            self._progress = Progress(jobs, fields["created"])
        elif self._progress and event == LogEvent.JOB_INFO:
            self._progress.start(fields["jobid"], fields["rule_name"], fields["created"])
        elif self._progress and event == LogEvent.JOB_FINISHED:
            self._progress.finish(fields["job_id"], fields["created"])
