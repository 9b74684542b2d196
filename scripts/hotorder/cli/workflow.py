"""The command that runs the Snakemake workflow, wherever hotorder is installed."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from hotorder.cli.parsing import AddCommand
from hotorder.core.errors import HotorderError

PACKAGE = Path(__file__).parents[1]


def register(command: AddCommand) -> None:
    command(workflow)


def workflow(options: Namespace) -> None:
    """Run the workflow in the current folder. All arguments are Snakemake's."""
    bundle, checkout = PACKAGE / "bundle", PACKAGE.parents[1]
    root = bundle if bundle.is_dir() else checkout
    parser = ArgumentParser(prog="hotorder workflow", add_help=False, allow_abbrev=False)
    parser.add_argument("--workflow-profile", default="default")
    own, rest = parser.parse_known_args(options.args)
    profile = f"--workflow-profile={_profile(own.workflow_profile, root)}"
    snakemake = [sys.executable, "-P", "-m", "snakemake", f"--snakefile={root / 'Snakefile'}"]
    os.execv(sys.executable, [*snakemake, profile, *rest])


def _profile(name: str, root: Path) -> str:
    """The user's own, or else ours. Snakemake ignores one that is not there, and runs locally."""
    places = [folder / name for base in (Path(), root) for folder in (base, base / "profiles")]
    if name == "none":
        return name
    if found := next(filter(Path.exists, places), None):
        return str(found)
    raise HotorderError(f"there is no workflow profile {name}; ours are `default` and `slurm`")
