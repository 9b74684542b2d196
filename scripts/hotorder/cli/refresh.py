"""The commands that carry a profile to the build that needs it."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from hotorder import api
from hotorder.cli.compiling import add_compiling, compiling_options
from hotorder.cli.parsing import AddCommand, add_model, add_output
from hotorder.llvm.demangle import readable_names, without_template_arguments
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.refresh.report import KINDS

MEANINGS = {
    api.Outcome.KEPT: "same control flow, same counts",
    api.Outcome.PROJECTED: "edited, counts carried over",
    api.Outcome.RENAMED: "found under an old name",
    api.Outcome.PREDICTED: "new, counts from their callers",
    api.Outcome.UNPROFILED: "nothing known, compiled as without a profile",
}
MOST_GUESSES = 10


def register(command: AddCommand) -> None:
    parser = command(refresh)
    _add_profile(parser)
    about = "compile_commands.json of the build that was profiled, or its folder (default: --new)"
    parser.add_argument("--old", type=Path, metavar="BUILD", help=about)
    about = "the same of the build that needs a profile, or for BOLT its binary"
    parser.add_argument("--new", type=Path, required=True, metavar="BUILD", help=about)
    about = "what to write (default: the input's kind if clang reads that, and else ir)"
    parser.add_argument("--kind", choices=KINDS, help=about)
    add_output(parser, "OUT")
    parser.add_argument(
        "--method",
        choices=PREDICTORS,
        default=DEFAULT_PREDICTOR,
        help="the predictor for new code (default: %(default)s)",
    )
    add_model(parser)
    for option, default, side in (("min-kept", 0, "less"), ("max-guessed", 100, "more")):
        about = f"fail if {side} than this share of the counts is {option[4:]}"
        parser.add_argument(
            f"--{option}", type=_percentage, default=default, metavar="PERCENT", help=about
        )
    add_compiling(parser)
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="name the functions that were not kept"
    )

    parser = command(snapshot)
    _add_profile(parser)
    about = "compile_commands.json of the build that was profiled, or its folder"
    parser.add_argument("--build", type=Path, required=True, metavar="BUILD", help=about)
    add_output(parser, "APP.hotorder")
    add_compiling(parser)


def _add_profile(parser: ArgumentParser) -> None:
    about = "a profile of clang, GCC, AutoFDO or ours, a snapshot, or recordings of perf"
    parser.add_argument("profile", type=Path, nargs="+", metavar="PROFILE", help=about)
    about = "a program or library that perf sampled, or its debug file; may be repeated"
    parser.add_argument(
        "--binary", type=Path, action="append", default=[], metavar="EXE", help=about
    )
    about = "skip records that do not fit the old build"
    parser.add_argument("--partial", action="store_true", help=about)


def snapshot(options: Namespace) -> None:
    """Save a profile so that `refresh` needs neither its sources nor its compiler."""
    api.snapshot(
        options.profile,
        options.build,
        options.output,
        binary=options.binary,
        partial=options.partial,
        **compiling_options(options),
    )


def refresh(options: Namespace) -> None:
    """Make a profile fit other sources, flags or compilers, with no run."""
    paths = options.profile, options.old, options.new, options.output
    report = api.refresh(
        *paths,
        kind=options.kind,
        binary=options.binary,
        method=options.method,
        model=options.model,
        partial=options.partial,
        min_kept=options.min_kept,
        max_guessed=options.max_guessed,
        **compiling_options(options),
    )
    for failure in report.failures:
        print(f"hotorder: {failure}; its functions are not refreshed", file=sys.stderr)
    rows = [(str(outcome), about, report.named(outcome)) for outcome, about in MEANINGS.items()]
    for label, about, names in [*rows, ("removed", "not in the new build", report.removed)]:
        print(f"{len(names):>7} {label:<11}{about}")
        listed = names if options.verbose and label != api.Outcome.KEPT else ()
        for name in sorted(readable_names(listed)):
            _print(f"{'':>10}{name}")
    print(f"counts: {report.shares}")
    if report.sampling:
        print(f"samples: {report.sampling}")
    named = report.hot_guesses if options.verbose else report.hot_guesses[:MOST_GUESSES]
    for name in readable_names(named):
        _print(f"hot by a guess: {name if options.verbose else without_template_arguments(name)}")
    if more := len(report.hot_guesses) - len(named):
        print(f"hot by a guess: {more} more, which -v names")


def _print(line: str) -> None:
    """A name may hold a path that is not UTF-8."""
    print(line.encode(errors="backslashreplace").decode())


def _percentage(word: str) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(word.removesuffix("%"))) <= 100:
            return number
    raise ArgumentTypeError(f"{word!r} is not a percentage from 0 to 100")
