"""One HTML file, with no script and nothing to fetch, that draws true beside estimated heat."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from hotorder.core import metrics
from hotorder.core.cfg import Function, Module
from hotorder.core.profile import Profile, Profiles
from hotorder.explain import layout
from hotorder.explain.branches import Miss, location, probabilities
from hotorder.llvm.demangle import demangled, without_template_arguments

LISTED = 15
"""The branches in the page's first table."""
MOST_BLOCKS = 400
"""Of one drawing. Graphviz slows down sharply past it, and nobody could read the result."""
MOST_BLOCKS_IN_ALL = 10_000
PALETTE = "#ffffcc #ffeda0 #fed976 #feb24c #fd8d3c #fc4e2a #e31a1c #b10026".split()
NEVER = "#dfe6ee"


def as_html(
    title: str, module: Module, truth: Profiles, estimate: Profiles, misses: list[Miss]
) -> str:
    """Functions come in the order of the weighted error of all their branches."""
    by_function = defaultdict(list)
    for miss in misses:
        by_function[miss.function].append(miss)
    errors = {name: sum(m.weighted_error for m in own) for name, own in by_function.items()}
    names = sorted(errors, key=lambda name: -errors[name])
    drawn = list(_drawable([module[name] for name in names]))
    layouts = dict(zip(drawn, layout.lay_out(drawn), strict=True))
    full = demangled(names)
    brief = {n: n if full[n] == n else without_template_arguments(full[n]) for n in names}
    functions = [
        {
            "name": name,
            "size": len(module[name]),
            "error": errors[name],
            "distinct": _distinct(truth[name], estimate[name]),
            "misses": by_function[name],
            "layout": layouts.get(module[name]),
            "blocks": _blocks(module[name], truth[name], estimate[name]),
            "edges": _edges(truth[name], estimate[name]),
        }
        for name in names
    ]
    pages = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = pages.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    return template.render(
        title=title,
        misses=misses,
        functions=functions,
        numbers={name: number for number, name in enumerate(names)},
        full=full,
        brief=brief,
        listed=LISTED,
        limits=(MOST_BLOCKS, MOST_BLOCKS_IN_ALL),
        palette=PALETTE,
        never=NEVER,
        width=layout.WIDTH,
        height=layout.HEIGHT,
    )


def heat(profile: Profile) -> list[int | None]:
    """For each block, its place in `PALETTE` by rank within the function; None if it never runs."""
    counts = [float(f"{count:.{metrics.SIGNIFICANT_DIGITS}g}") for count in profile.blocks]
    levels = sorted(set(counts) - {0})
    steps = (len(PALETTE) - 1) / max(len(levels) - 1, 1)
    return [round(bisect_left(levels, count) * steps) if count else None for count in counts]


def _drawable(functions: list[Function]) -> Iterator[Function]:
    room = MOST_BLOCKS_IN_ALL
    for function in functions:
        if len(function) <= min(MOST_BLOCKS, room) and len(function.edges) <= 2 * MOST_BLOCKS:
            room -= len(function)
            yield function


def _distinct(truth: Profile, estimate: Profile) -> float:
    scores = metrics.score(truth.graph.blocks, [truth.blocks], [estimate.blocks])
    return float(scores[0, 0, metrics.METRICS.index("distinct")])


def _blocks(function: Function, truth: Profile, estimate: Profile) -> Iterator[dict[str, Any]]:
    """Each with its count for one call and its heat, true and then estimated."""
    sides = [(p.scaled(1 / (p.blocks[0] or 1)).blocks, heat(p)) for p in (truth, estimate)]
    for block, name in enumerate(function.blocks):
        halves = [(counts[block], heats[block]) for counts, heats in sides]
        yield {"name": name, "location": location(function, block)[0], "halves": halves}


def _edges(truth: Profile, estimate: Profile) -> Iterator[dict[str, Any]]:
    for u, targets in enumerate(truth.graph.successors):
        for v, true, estimated in zip(
            targets, probabilities(truth, u), probabilities(estimate, u), strict=True
        ):
            yield {
                "ends": (u, v),
                "ran": truth.edges[u, v] > 0,
                "true": true,
                "estimated": estimated,
            }
