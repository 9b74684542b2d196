"""The `hotorder` command."""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence

import hotorder
from hotorder.cli import explain, pipeline, profiles, refresh, workflow, worst
from hotorder.cli.parsing import Handler, Parser, protect_inputs, split_arguments
from hotorder.core.errors import HotorderError
from hotorder.core.signals import handling

GROUPS = (pipeline, profiles, explain, refresh, workflow, worst)


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(200_000)  # IR is many small objects and no cycles
    options = _parse(sys.argv[1:] if argv is None else argv)
    try:
        protect_inputs(options)
        with handling((signal.SIGTERM, signal.SIGHUP), _stop):
            return options.handler(options) or 0
    except HotorderError as error:
        print(f"hotorder: {error}", file=sys.stderr)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        print(f"hotorder: {cause}", file=sys.stderr)
    except KeyboardInterrupt as interrupt:
        number = signal.Signals(*interrupt.args or [signal.SIGINT])
        print(f"hotorder: stopped by {number.name}", file=sys.stderr)
        return 128 + number
    return 1


def _stop(number: int, _: object) -> None:
    """Unwind the stack as Ctrl-C does, which ends child processes and removes temporary files."""
    raise KeyboardInterrupt(number)


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = Parser(prog="hotorder", description=hotorder.__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(handler: Handler) -> argparse.ArgumentParser:
        about = handler.__doc__
        command = commands.add_parser(handler.__name__, help=about, description=about)
        command.set_defaults(handler=handler)
        return command

    for group in GROUPS:
        group.register(add_command)
    if words and words[0] == "workflow":  # every word after it is Snakemake's
        return argparse.Namespace(handler=workflow.workflow, args=words[1:])
    own, rest = split_arguments(words)
    if own[:1] != ["profile"]:
        return parser.parse_args([*own, "--", *rest] if rest else own)
    options = parser.parse_args(own)
    options.args = rest
    return options
