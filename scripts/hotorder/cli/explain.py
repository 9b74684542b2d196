"""The command that shows where an estimate is wrong."""

from argparse import Namespace
from pathlib import Path

from hotorder import api
from hotorder.cli.parsing import AddCommand
from hotorder.explain.branches import as_csv


def register(command: AddCommand) -> None:
    parser = command(explain)
    parser.add_argument("module", type=Path, metavar="X.bc")
    parser.add_argument("truth", type=Path, metavar="TRUTH.json")
    parser.add_argument("estimate", type=Path, metavar="ESTIMATE.json")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a page of graphs if it ends in .html, and else CSV; default: CSV on standard output",
    )
    parser.add_argument("--function", default="", metavar="TEXT", help="only names that hold TEXT")


def explain(options: Namespace) -> None:
    """Rank the branches that an estimate gets wrong, and draw where."""
    truth, estimate = api.load(options.truth), api.load(options.estimate)
    misses = api.explain(options.module, truth, estimate, options.output, options.function)
    if not options.output:
        print(as_csv(misses), end="")
