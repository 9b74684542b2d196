"""Branches ranked by the error of their probabilities times how often they ran."""

import csv
import io
from typing import NamedTuple

from hotorder.core.cfg import Function, Module, Origin
from hotorder.core.profile import Profile, Profiles
from hotorder.core.text import for_spreadsheet


class Miss(NamedTuple):
    """One branch that ran. docs/explain.md describes each field."""

    function: str
    block: str
    location: str
    inlined_at: str
    successor: str
    true_probability: float
    estimated_probability: float
    executions: float
    frequency: float
    error: float
    weighted_error: float


def ranked(module: Module, truth: Profiles, estimate: Profiles) -> list[Miss]:
    """The worst first. Both profiles are in the block order of `module`."""
    counts = {
        (name, block): count
        for name, function in module.items()
        for block, targets in enumerate(function.successors)
        if len(targets) > 1 and (count := sum(_leaving(truth[name], block)))
    }
    total = sum(counts.values())
    misses = [
        _miss(module[name], block, truth[name], estimate[name], count, total)
        for (name, block), count in counts.items()
    ]
    return sorted(misses, key=lambda miss: (-miss.weighted_error, -miss.frequency))


def as_csv(misses: list[Miss]) -> str:
    text = io.StringIO()
    rows = (
        [f"{v:.6g}" if isinstance(v, float) else for_spreadsheet(v) for v in miss]
        for miss in misses
    )
    csv.writer(text).writerows([Miss._fields, *rows])
    return text.getvalue()


def probabilities(profile: Profile, block: int) -> list[float]:
    """The probability of each successor. A block that nothing leaves splits evenly."""
    counts = _leaving(profile, block)
    total = sum(counts)
    return [count / total if total else 1 / len(counts) for count in counts]


def location(function: Function, block: int) -> tuple[str, str]:
    """The last source location in a block, and that of the outermost call that inlined it."""
    origin = next((o for _, o in reversed(function.origins[block]) if o.line), None)
    call = origin and origin.call
    while call and call.call:
        call = call.call
    return _place(origin), _place(call)


def _miss(
    function: Function, block: int, truth: Profile, estimate: Profile, count: float, total: float
) -> Miss:
    true, estimated = probabilities(truth, block), probabilities(estimate, block)
    neglect = [p - q for p, q in zip(true, estimated, strict=True)]
    worst = neglect.index(max(neglect))
    error = sum(map(abs, neglect)) / 2
    return Miss(
        function.name,
        function.blocks[block],
        *location(function, block),
        function.blocks[function.successors[block][worst]],
        true[worst],
        estimated[worst],
        count,
        count / total,
        error,
        error * count / total,
    )


def _leaving(profile: Profile, block: int) -> list[float]:
    return [profile.edges[block, target] for target in profile.graph.successors[block]]


def _place(origin: Origin | None) -> str:
    return f"{origin.file.name}:{origin.line}:{origin.column}" if origin else ""
