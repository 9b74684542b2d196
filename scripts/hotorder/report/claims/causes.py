"""Why a claim fails, and what else a reader should know of it. Each is measured on the run."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from hotorder.report.claims.cells import BY_PROGRAM, SIZES, ThesisCells
from hotorder.report.claims.checks import Check, exponent
from hotorder.report.results import AS_PUBLISHED

type Explanation = Callable[[ThesisCells, Check, str], str]
"""It is given the cell that fits the claim worst."""


def gap_to_rerun(run: ThesisCells, check: Check, cell: str) -> str:
    """`ties_free` differs from `thesis` only in the pairs of blocks with equal true counts."""
    alike = run.without_unscored
    whole, same_functions, rest = (
        _gaps(each, check)[cell] for each in (run, alike, replace(alike, metric="ties_free"))
    )
    return (
        f"ours is {whole:+.2f} from the rerun: {same_functions - rest:+.2f} from the order of "
        f"blocks whose true counts are equal, {whole - same_functions:+.2f} from {_unscored(run)}, "
        f"and {rest:+.2f} from all else"
    )


def one_draw(source: str) -> Explanation:
    """The accuracy of a shuffle of n blocks has the variance (2n + 5) / (18n(n - 1)), by Kendall.

    A function that several programs share is shuffled alike in all, so it is one draw.
    """

    def explain(run: ThesisCells, check: Check, cell: str) -> str:
        rows = run.rows(source, "random")
        draws = rows[rows["cell"] == cell].groupby(["function", "blocks"], observed=True).size()
        n, weight = draws.index.get_level_values("blocks").to_numpy(float), draws / draws.sum()
        deviation = 100 * (weight**2 * (2 * n + 5) / (18 * n * (n - 1))).sum() ** 0.5
        off = abs(check.cells(run)["ours"][cell] - 50) / deviation
        return (
            f"chance: the cell is one shuffle of each of {len(draws)} functions, with a standard "
            f"deviation of {deviation:.2f}, and lies {off:.1f} of those from 50"
        )

    return explain


def reading(run: ThesisCells, check: Check, cell: str) -> str:
    """For a claim that compares times, which the thesis puts down to the algorithms."""
    read, rest = (replace(run, seconds=(part,)) for part in run.seconds)
    parts = [
        sum(each.cells("Table 5.6", name)["ours"].sum() for name in AS_PUBLISHED.values())
        for each in (read, run)
    ]
    alone, without = (check.cells(each)["ours"][cell] for each in (read, rest))
    return (
        f"reading the IR is {parts[0] / parts[1]:.0%} of our two projectors' time; the value is "
        f"{alone:.2f} for reading alone, and {without:.2f} without it"
    )


def exponents(run: ThesisCells, *_: object) -> str:
    """For the growth of time with size. The difference alone does not say which side departs."""
    return "; ".join(
        f"{name} has the exponent {whole['ours']:.2f} (published {whole['published']:.2f}), and "
        f"{exponent(replace(run, seconds=run.seconds[1:]), name)['ours']:.2f} without reading"
        for name in AS_PUBLISHED.values()
        for whole in [exponent(run, name)]
    )


def one_block(run: ThesisCells, *_: object) -> str:
    """For the number of functions, of which we count those with a branch."""
    sizes = (run.cells(BY_PROGRAM, size) for size in SIZES)
    functions, blocks = (cells["published"] - cells["ours"] for cells in sizes)
    differ = functions != 0
    return (
        f"in {(functions == blocks)[differ].sum()} of the {differ.sum()} programs whose functions "
        "differ, the blocks differ by just as many, as for a function of one block, which we omit"
    )


def by_level(run: ThesisCells, check: Check, _: str) -> str:
    """For the number of functions that the cells rest on."""
    ours = check.cells(run)["ours"]
    unoptimized = ours.index.isin(["O0", "O0 to O0"])
    return (
        f"O0 has {ours[unoptimized].max():.0f} functions, and a cell with another level "
        f"{ours[~unoptimized].min():.0f} to {ours[~unoptimized].max():.0f}"
    )


def from_rerun(run: ThesisCells, check: Check, _: str) -> str:
    whole, alike = (_gaps(each, check).abs().max() for each in (run, run.without_unscored))
    return f"at most {whole:.2f} from the rerun, and {alike:.2f} without {_unscored(run)}"


def as_described(run: ThesisCells, check: Check, _: str) -> str:
    """Whether a conclusion about the artifact's projectors holds of those in the thesis's text."""
    ours = check.cells(run.as_described)["ours"]
    holds = (check.margin(ours, ours) >= 0).sum()
    return (
        f"by the text's projectors it holds in {holds} of {len(ours)}" if ours.notna().all() else ""
    )


def _gaps(run: ThesisCells, check: Check) -> pd.Series:
    cells = check.cells(run)
    return cells["ours"] - cells["rerun"]


def _unscored(run: ThesisCells) -> str:
    return f"the {len(run.results.published('unscored'))} functions that the rerun appears to lack"
