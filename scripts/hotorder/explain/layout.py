"""Where Graphviz puts blocks and edges. It is given numbers only, and never a name."""

import subprocess
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hotorder.core.cfg import Edge, Graph
from hotorder.core.errors import HotorderError
from hotorder.core.loops import find_loops
from hotorder.llvm.tools import first_error

WIDTH, HEIGHT = 132, 40
"""Of a block, in pixels."""
_INCH = 72

type Point = tuple[int, int]


class Drawing(NamedTuple):
    width: int
    height: int
    centres: dict[int, Point]
    curves: dict[Edge, list[Point]]
    """The control points of each edge's cubic Bézier curves, from source to target."""


def lay_out(graphs: Sequence[Graph]) -> list[Drawing]:
    if not graphs:
        return []
    script = "\n".join(line for graph in graphs for line in _dot(graph))
    try:
        done = subprocess.run(
            ["dot", "-Tplain", "-y"], input=script, capture_output=True, text=True
        )
    except FileNotFoundError:
        raise HotorderError("drawing graphs takes Graphviz; put its dot on PATH") from None
    if done.returncode:
        raise HotorderError(f"dot failed: {first_error(done.stderr)}")
    layouts = []
    for kind, *words in map(str.split, done.stdout.replace("\\\n", "").splitlines()):
        if kind == "graph":
            layouts.append(Drawing(*_points(words[1:3])[0], {}, {}))
        elif kind == "node":
            layouts[-1].centres[int(words[0])] = _points(words[1:3])[0]
        elif kind == "edge":
            source, target, count = map(int, words[:3])
            layouts[-1].curves[source, target] = _points(words[3 : 3 + 2 * count])
    return layouts


def _dot(graph: Graph) -> Iterator[str]:
    yield "digraph { nodesep=0.2 ranksep=0.4 nslimit=4 mclimit=0.5"
    yield f'node [shape=box fixedsize=true label="" width={WIDTH / _INCH} height={HEIGHT / _INCH}]'
    # Named in this order, each loop is drawn from its header down.
    yield " ".join(map(str, [*find_loops(graph).order, *range(len(graph))]))
    yield from (f"{u} -> {v}" for u, v in graph.edges)
    yield "}"


def _points(inches: list[str]) -> list[Point]:
    pixels = [round(float(number) * _INCH) for number in inches]
    return list(zip(pixels[::2], pixels[1::2], strict=True))
