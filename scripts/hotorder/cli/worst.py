"""The command that goes from a cell of a table to its cause."""

from argparse import Namespace
from pathlib import Path

from hotorder.cli.parsing import AddCommand, positive
from hotorder.core.errors import HotorderError
from hotorder.core.files import write_text
from hotorder.predict import PREDICTORS


def register(command: AddCommand) -> None:
    parser = command(worst)
    about = "results/<suite>, or results/<suite>/runs/<name>"
    parser.add_argument("run", type=Path, metavar="RUN", help=about)
    parser.add_argument("heuristic", metavar="HEURISTIC")
    parser.add_argument("--reference", metavar="LEVEL", help="default: O0, for a projector")
    parser.add_argument("--target", default="O3", help="a level or a pass; default: %(default)s")
    parser.add_argument(
        "--metric",
        choices=["thesis", "ties_free", "distinct", "overlap"],
        default="distinct",
        help="default: %(default)s",
    )
    parser.add_argument("--program", metavar="NAME", help="only its functions")
    parser.add_argument("--function", default="", metavar="TEXT", help="only names that hold TEXT")
    parser.add_argument(
        "--top", type=positive, default=10, metavar="N", help="default: %(default)s"
    )
    about = "the page of `explain` for the first function listed"
    parser.add_argument("-o", "--output", type=Path, metavar="PAGE.html", help=about)


def worst(options: Namespace) -> None:
    """List the functions that cost a heuristic most in one cell of a run, and draw the first."""
    from hotorder.experiment.artifacts import Cell
    from hotorder.experiment.cells import describe
    from hotorder.experiment.finished import FinishedRun
    from hotorder.report.worst import COLUMNS, page, worst_functions

    if options.output and options.output.suffix.lower() not in (".html", ".htm"):
        raise HotorderError(
            f"the page is HTML, so its name must end in .html, unlike {options.output}"
        )
    run, heuristic, metric = FinishedRun(options.run), options.heuristic, options.metric
    cell = Cell(options.reference or ("" if heuristic in PREDICTORS else "O0"), options.target)
    every = worst_functions(run, heuristic, cell, metric)
    listed = [
        row
        for row in every.itertuples()
        if options.program in (None, row.program)
        and options.function in f"{row.name}\n{row.function}"
    ][: options.top]
    if not listed:
        raise HotorderError(
            f"none of the cell's {len(every)} functions is of that program and name"
        )
    gap = -every["lost"].sum()
    print(
        f"{heuristic} {describe(cell)}, over {len(every)} functions, is {abs(gap):.2f} points of "
        f"`{metric}` {'ahead of' if gap > 0 else 'behind'} `perfect`. These cost it most:\n"
    )
    print(
        every.loc[[row.Index for row in listed], COLUMNS].to_markdown(
            index=False, tablefmt="plain", floatfmt=".2f", disable_numparse=[5, 6]
        )
    )
    if options.output:
        write_text(options.output, page(run, heuristic, cell, metric, listed[0]))
        print(f"\n{options.output} shows {listed[0].name} on input {listed[0].input}.")
