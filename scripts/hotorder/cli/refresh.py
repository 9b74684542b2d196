"""The command that refreshes a stale clang profile."""

import sys
from argparse import ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from hotorder import api
from hotorder.cli.parsing import AddCommand, add_model, add_output, positive
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS

MEANINGS = {
    api.Outcome.KEPT: "same control flow, same counts",
    api.Outcome.PROJECTED: "edited, counts carried over",
    api.Outcome.RENAMED: "found under an old name",
    api.Outcome.PREDICTED: "new, counts from their callers",
    api.Outcome.UNPROFILED: "nothing known, compiled as without a profile",
}
STEPS = 10
"""How many lines of progress go to a log. A terminal gets one line that is redrawn."""


def register(command: AddCommand) -> None:
    parser = command(refresh)
    parser.add_argument("profile", type=Path, metavar="OLD.profdata")
    for build in ("old", "new"):
        about = f"compile_commands.json of the {build} sources, or its folder"
        parser.add_argument(f"--{build}", type=Path, required=True, metavar="BUILD", help=about)
    add_output(parser, "NEW.profdata")
    parser.add_argument(
        "--method",
        choices=PREDICTORS,
        default=DEFAULT_PREDICTOR,
        help="the predictor for new code (default: %(default)s)",
    )
    add_model(parser)
    parser.add_argument(
        "--partial", action="store_true", help="skip records that do not fit the old build"
    )
    for option, default, side in (("min-kept", 0, "less"), ("max-guessed", 100, "more")):
        about = f"fail if {side} than this share of the counts is {option[4:]}"
        parser.add_argument(
            f"--{option}", type=_percentage, default=default, metavar="PERCENT", help=about
        )
    parser.add_argument(
        "-j", "--jobs", type=positive, help="compilers at once (default: all cores)"
    )
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="name the functions that were not kept"
    )


def refresh(options: Namespace) -> None:
    """Make a clang profile fit edited sources, with no run."""
    paths = options.profile, options.old, options.new, options.output
    report = api.refresh(
        *paths,
        method=options.method,
        model=options.model,
        partial=options.partial,
        min_kept=options.min_kept,
        max_guessed=options.max_guessed,
        jobs=options.jobs,
        progress=_progress,
    )
    for failure in report.failures:
        print(f"hotorder: {failure}; its functions are not refreshed", file=sys.stderr)
    rows = [(str(outcome), about, report.named(outcome)) for outcome, about in MEANINGS.items()]
    for label, about, names in [*rows, ("removed", "not in the new build", report.removed)]:
        print(f"{len(names):>7} {label:<11}{about}")
        for name in sorted(names) if options.verbose and label != api.Outcome.KEPT else ():
            _print(f"{'':>10}{name}")
    print(f"counts: {report.shares}")
    for name in report.hot_guesses:
        _print(f"hot by a guess: {name}")


def _print(line: str) -> None:
    """A name may hold a path that is not UTF-8."""
    print(line.encode(errors="backslashreplace").decode())


def _percentage(word: str) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(word.removesuffix("%"))) <= 100:
            return number
    raise ArgumentTypeError(f"{word!r} is not a percentage from 0 to 100")


def _progress(done: int, total: int) -> None:
    line = f"hotorder: read {done} of {total} files"
    if sys.stderr.isatty():
        print(line, end="\r" if done < total else "\n", file=sys.stderr, flush=True)
    elif done and done * STEPS // total > (done - 1) * STEPS // total:
        print(line, file=sys.stderr)
