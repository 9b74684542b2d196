"""The command that runs the Snakemake workflow, wherever hotorder is installed."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from hotorder.cli.parsing import AddCommand

PACKAGE = Path(__file__).parents[1]


def register(command: AddCommand) -> None:
    command(workflow)


def workflow(options: Namespace) -> None:
    """Run the workflow in the current folder. All arguments are Snakemake's."""
    bundle, checkout = PACKAGE / "bundle", PACKAGE.parents[1]
    snakefile = (bundle if bundle.is_dir() else checkout) / "Snakefile"
    snakemake = [sys.executable, "-P", "-m", "snakemake"]
    os.execv(sys.executable, [*snakemake, f"--snakefile={snakefile}", *options.args])
