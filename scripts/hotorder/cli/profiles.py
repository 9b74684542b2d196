"""The commands on profile files. `merge` and `show` take `llvm-profdata`'s options."""

import os
from argparse import ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hotorder import api
from hotorder.cli.parsing import AddCommand, add_output, positive, protect_inputs
from hotorder.llvm.demangle import readable_names, without_template_arguments
from hotorder.refresh.magic import is_snapshot

HOT_LINES = 20


class Weighted(NamedTuple):
    weight: float
    path: Path


def register(command: AddCommand) -> None:
    parser = command(annotate)
    parser.add_argument("module", type=Path, metavar="X.bc")
    parser.add_argument("profile", type=Path, metavar="P.json")
    add_output(parser, "Y.bc")

    parser = command(merge)
    parser.add_argument("profiles", type=Path, nargs="*", metavar="P.json")
    parser.add_argument(
        "--weighted-input",
        type=_weighted,
        action="append",
        default=[],
        metavar="WEIGHT,P.json",
        help="a profile that counts WEIGHT times",
    )
    add_output(parser, "SUM.json")

    parser = command(show)
    parser.add_argument("profile", type=Path, metavar="PROFILE")
    parser.add_argument("--all-functions", action="store_true", help="list every function")
    parser.add_argument("--function", metavar="TEXT", help="list those whose names hold TEXT")
    parser.add_argument("--counts", action="store_true", help="list their blocks and edges too")
    parser.add_argument("--topn", type=positive, metavar="N", help="rank the N hottest functions")
    about = f"list the hottest source lines of a profile of any kind ({HOT_LINES}, or --topn)"
    parser.add_argument("--lines", action="store_true", help=about)
    about = "for --lines, the build that was profiled; a snapshot needs it only for their text"
    parser.add_argument("--build", type=Path, metavar="BUILD", help=about)


def annotate(options: Namespace) -> None:
    """Write a profile into a module as !prof metadata."""
    api.annotate(options.module, api.load(options.profile), options.output)


def merge(options: Namespace) -> None:
    """Add up profiles, or snapshots, of one build."""
    inputs = [Weighted(1, path) for path in options.profiles] + options.weighted_input
    weights, paths = [each.weight for each in inputs], [each.path for each in inputs]
    protect_inputs(Namespace(paths=paths, output=options.output))
    if any(map(is_snapshot, paths)):
        api.merge_snapshots(paths, options.output, weights)
    else:
        api.save(api.merge([api.load(path) for path in paths], weights), options.output)


def show(options: Namespace) -> None:
    """Summarize a profile, or list its counts."""
    if options.lines:
        _show_lines(api.hot_lines(options.profile, options.build, options.topn or HOT_LINES))
    elif is_snapshot(options.profile):
        from hotorder.refresh import snapshot_file

        for stage in snapshot_file.load(options.profile):
            print(f"Snapshot of: {stage.build.view}, {stage.build.pipeline}".rstrip(", "))
            _show_profiles(stage.profiles(), options)
    else:
        _show_profiles(api.load(options.profile), options)


def _show_lines(lines: Sequence[api.HotLine]) -> None:
    width = max((len(f"{line.runs:,}") for line in lines), default=0)
    for runs, file, number, function, text in lines:
        where = os.path.relpath(file) if Path(file).is_relative_to(Path.cwd()) else file
        print(f"{runs:>{width},}  {_name(where)}:{number}  {without_template_arguments(function)}")
        if text:
            print(f"{'':>{width}}      {_name(text.expandtabs(1))}")


def _show_profiles(profiles: api.Profiles, options: Namespace) -> None:
    if options.all_functions or options.counts or options.function is not None:
        spelt = dict(zip(profiles, readable_names(profiles), strict=True))
        shown = [name for name in profiles if (options.function or "") in f"{name}\0{spelt[name]}"]
        for name in shown:
            _show_function(spelt[name], profiles[name], options.counts)
        print(f"Functions shown: {len(shown)}")
    descriptions = Counter(map(_description, profiles.values()))
    for description, functions in descriptions.most_common():
        print(
            f"Kind: {description}"
            + (f" ({functions} functions)" if descriptions.total() > functions else "")
        )
    counted = {name: p for name, p in profiles.items() if p.scope is api.Scope.RUN}
    print(f"Total functions: {len(profiles)}")
    if counted:
        print(f"Functions that ran: {sum(any(p.blocks) for p in counted.values())}")
    if unknown := len(profiles) - len(counted):
        print(f"Functions whose count is unknown: {unknown}")
    profiles = counted or profiles
    counts = [profile.blocks for profile in profiles.values()]
    summary = {
        "Maximum function count": max((blocks[0] for blocks in counts), default=0),
        "Maximum internal block count": max((n for b in counts for n in b[1:]), default=0),
        "Total number of blocks": sum(map(len, counts)),
        "Total count": sum(map(sum, counts)),
    }
    for label, value in summary.items():
        print(f"{label}: {_number(value)}")
    if options.topn:
        hottest = sorted(profiles, key=lambda name: -max(profiles[name].blocks))[: options.topn]
        print(f"Top {len(hottest)} functions with the largest block counts:")
        for name, its in zip(hottest, readable_names(hottest), strict=True):
            print(f"  {_name(its)}, max count = {_number(max(profiles[name].blocks))}")


def _show_function(name: str, profile: api.Profile, counts: bool) -> None:
    graph = profile.graph
    print(f"{_name(name)}:")
    print(f"  Kind: {_description(profile)}")
    print(f"  Fingerprint: {graph.fingerprint}")
    print(f"  Blocks: {len(graph)}")
    print(f"  Function count: {_number(profile.blocks[0])}")
    names = [_name(block) for block in graph.blocks]
    for u, targets in enumerate(graph.successors if counts else ()):
        edges = ", ".join(f"{names[v]} {_number(profile.edges[u, v])}" for v in targets)
        print(f"    {names[u]}: {_number(profile.blocks[u])}{f' -> {edges}' if edges else ''}")


def _description(profile: api.Profile) -> str:
    return f"{profile.kind}, {'a whole run' if profile.scope is api.Scope.RUN else 'one call'}"


def _number(count: float) -> str:
    return str(count) if isinstance(count, int) else f"{count:.6g}"


def _name(name: str) -> str:
    return name if name.isprintable() else ascii(name)


def _weighted(word: str) -> Weighted:
    weight, _, path = word.partition(",")
    if not (path and weight.replace(".", "", 1).isdecimal()):
        raise ArgumentTypeError(f"{word!r} is not a weight, a comma and a file")
    return Weighted(float(weight) if "." in weight else int(weight), Path(path))
