"""What all commands share in how they read their arguments."""

import argparse
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from hotorder.core.files import protect

type Handler = Callable[[argparse.Namespace], int | None]
type AddCommand = Callable[[Handler], argparse.ArgumentParser]
"""Makes the parser of the command that a function handles, from its name and docstring."""

FLAG_OPTIONS = ("--cflags", "--ldflags")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def add_output(parser: argparse.ArgumentParser, metavar: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar=metavar)


def add_model(parser: argparse.ArgumentParser) -> None:
    about = "a model for `learned` (default: $HOTORDER_MODEL, or else the shipped one)"
    parser.add_argument("--model", type=Path, metavar="FILE", help=about)


def add_flags(parser: argparse.ArgumentParser, option: str, purpose: str) -> None:
    parser.add_argument(
        option, type=shlex.split, action="extend", default=[], metavar='"…"', help=purpose
    )


def positive(word: str) -> int:
    if not word.isdecimal() or not int(word):
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number above 0")
    return int(word)


def split_arguments(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words before and after `--`. Flags join their option, or argparse would take them.

    >>> split_arguments(["--ldflags", "-lm", "x.bc", "--", "-v"])
    (['--ldflags=-lm', 'x.bc'], ['-v'])
    """
    own, rest = [], iter(words)
    for word in rest:
        if word == "--":
            break
        own.append(f"{word}={next(rest, '')}" if word in FLAG_OPTIONS else word)
    return own, list(rest)


def protect_inputs(options: argparse.Namespace) -> None:
    """Refuse an output that is one of the command's inputs."""
    given = dict(vars(options))
    output = given.pop("output", None)
    values = [
        v for value in given.values() for v in (value if isinstance(value, list) else [value])
    ]
    if output:
        protect(output, (value for value in values if isinstance(value, Path)))
