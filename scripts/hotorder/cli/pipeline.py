"""The commands that mirror the workflow's stages."""

import math
import sys
from argparse import Namespace
from pathlib import Path

from hotorder import api
from hotorder.cli.compiling import add_compiling, compiling_options
from hotorder.cli.parsing import AddCommand, add_flags, add_model, add_output
from hotorder.llvm.build import LEVELS
from hotorder.llvm.compile_commands import is_database
from hotorder.predict import DEFAULT_PREDICTOR, PREDICTORS
from hotorder.project import DEFAULT_PROJECTOR, PROJECTORS
from hotorder.refresh.report import KINDS


def register(command: AddCommand) -> None:
    parser = command(build)
    parser.add_argument("-O", dest="level", required=True, choices=[level[1:] for level in LEVELS])
    about = "a C or C++ file, or a compile_commands.json or its folder"
    parser.add_argument("sources", type=Path, nargs="+", metavar="SOURCE", help=about)
    add_flags(parser, "--cflags", "flags for clang, split as a shell would")
    add_output(parser, "X.bc")

    parser = command(profile)
    parser.usage = 'hotorder profile X.bc -o P.json [--ldflags "…"] [-- ARG…]'
    parser.add_argument("module", type=Path, metavar="X.bc")
    add_flags(parser, "--ldflags", "flags for the linker, split as a shell would")
    add_output(parser, "P.json")

    parser = command(predict)
    about = "a module, or a compile_commands.json or its folder"
    parser.add_argument("module", type=Path, metavar="X.bc|BUILD", help=about)
    parser.add_argument(
        "--method", choices=PREDICTORS, default=DEFAULT_PREDICTOR, help="default: %(default)s"
    )
    add_model(parser)
    add_output(parser, "OUT")
    parser.add_argument("--kind", choices=KINDS, help="what to write for a build (default: ir)")
    about = "the one that BOLT is to optimize"
    parser.add_argument("--binary", type=Path, metavar="EXE", help=about)
    add_compiling(parser)

    parser = command(project)
    parser.add_argument("reference", type=Path, metavar="REF.bc")
    parser.add_argument("profile", type=Path, metavar="REF.json")
    parser.add_argument("target", type=Path, metavar="X.bc")
    parser.add_argument(
        "--method", choices=PROJECTORS, default=DEFAULT_PROJECTOR, help="default: %(default)s"
    )
    add_output(parser, "P.json")

    parser = command(score)
    parser.add_argument("truth", type=Path, metavar="TRUTH.json")
    parser.add_argument("estimate", type=Path, metavar="P.json")


def build(options: Namespace) -> None:
    """Compile sources, or the files of a compilation database, into one module of bitcode."""
    api.build(options.sources, f"O{options.level}", options.output, options.cflags)


def profile(options: Namespace) -> int:
    """Run a module once and count exactly. Its streams and exit status pass through."""
    profiles, status = api.profile(options.module, options.args, options.ldflags)
    api.save(profiles, options.output)
    return status


def predict(options: Namespace) -> None:
    """Estimate a profile with no run: of a module, or of a whole build for clang."""
    if not is_database(options.module):
        if options.kind or options.binary:
            raise api.HotorderError("--kind and --binary are for a build, and not for a module")
        api.save(api.predict(options.module, options.method, options.model), options.output)
        return
    failures = api.predict_build(
        options.module,
        options.output,
        kind=options.kind,
        binary=options.binary,
        method=options.method,
        model=options.model,
        **compiling_options(options),
    )
    for failure in failures:
        print(f"hotorder: {failure}; its functions have no profile", file=sys.stderr)


def project(options: Namespace) -> None:
    """Carry the profile of one build over to another."""
    profiles = api.load(options.profile)
    api.save(
        api.project(options.reference, profiles, options.target, options.method), options.output
    )


def score(options: Namespace) -> None:
    """Say how well a profile orders the blocks and how many hot ones are far off, in percent."""
    for name, value in api.score(api.load(options.truth), api.load(options.estimate)).items():
        if name != "far_off" or not math.isnan(value):
            print(f"{name:<10}{value:>7}" if name == "functions" else f"{name:<10}{value:>7.2f}")
