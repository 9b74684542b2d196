"""The progress bar, on a small workflow of its own."""

import os
import pty
import re
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from snakemake_logger_plugin_hotorder.progress import Progress
from support import ROOT

SNAKEFILE = """
rule all:
    input: expand("{n}.done", n=range(3))

rule work:
    output: touch("{n}.done")
    shell: "test {wildcards.n} != bad"
"""
SNAKEMAKE = [sys.executable, "-m", "snakemake", f"--workflow-profile={ROOT}/profiles/default"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    return tmp_path


def test_a_terminal_gets_a_bar_with_the_time_left_and_no_line_for_a_job(folder):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    shown = b""
    with subprocess.Popen(SNAKEMAKE, cwd=folder, stderr=theirs) as run, suppress(OSError):
        os.close(theirs)
        while more := os.read(ours, 4096):
            shown += more
    os.close(ours)
    assert run.returncode == 0
    assert re.search(r"\r2/4 jobs \|.*\| \d\d:\d\d so far, about \d\d:\d\d left", shown.decode())
    assert b"rule work" not in shown


@pytest.mark.parametrize(
    ("argument", "stream", "text"),
    [
        ("bad.done", "stderr", "Error in rule work:"),
        ("--dry-run", "stdout", "Job stats:"),
        ("--verbose", "stderr", "Finished jobid: 0"),
        ("--lint", "stderr", "No log directive defined"),
    ],
)
def test_snakemake_still_says_what_it_is_asked_and_what_went_wrong(folder, argument, stream, text):
    done = subprocess.run([*SNAKEMAKE, argument], cwd=folder, capture_output=True, text=True)
    assert text in getattr(done, stream)


def test_the_time_left_goes_by_each_rules_own_jobs_and_a_log_gets_few_lines(capsys):
    """Two jobs at a time: 10 of 100 seconds each, and then 400 of one second."""
    progress = Progress({"slow": 10, "quick": 400}, now=0)
    assert progress.time_left(0) is None
    now, job, errors = 0, 0, []
    for rule, seconds in [("quick", 1), *[("slow", 100)] * 5, *[("quick", 1)] * 199]:
        for step in (0, 1):
            progress.start(job + step, rule, now)
        now += seconds
        for step in (0, 1):
            progress.finish(job + step, now)
        job += 2
        errors.append(progress.time_left(now) - (700 - now))
    assert errors[1:] == pytest.approx([0] * 204)
    lines = capsys.readouterr().err.splitlines()
    assert 3 < len(lines) < 10
    assert lines[1].startswith("hotorder: 5 of 410 jobs, 03:21 so far, about ")
