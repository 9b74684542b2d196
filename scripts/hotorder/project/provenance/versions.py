"""Claims about code that only one version of an unswitched loop has.

    for (…) { crc = update(crc); if (verbose) print(crc); }

Here the version for `!verbose` loses `update` as dead code. Its one copy, in the other version,
then runs only as often as that version is chosen. `print` is in that version alone too, but keeps
all its runs. The two cannot be told apart, so either is allowed.
"""

from collections.abc import Iterable, Iterator, Mapping
from math import prod

from hotorder.flow.constraints import SoftConstraint
from hotorder.project.provenance.branches import Odds
from hotorder.project.provenance.copies import Copies


def loosened(
    claims: Iterable[SoftConstraint], target: Copies, odds: Mapping[int, Odds]
) -> Iterator[SoftConstraint]:
    """A sum within one version lies between that version's share of its total, and all of it."""
    shares = {
        first: count / sum(branch.taken)
        for block, branch in odds.items()
        if branch.chooses_version
        for first, count in zip(target.function.successors[block], branch.taken, strict=True)
        if len(target.function.predecessors[first]) == 1
    }
    for claim in claims:
        blocks = [item if isinstance(item, int) else item[1] for item in claim.terms]
        share = prod(
            share
            for first, share in (shares.items() if claim.total else ())
            if all(target.dominators.dominates(first, block) for block in blocks)
        )
        if share == 1:
            yield claim
            continue
        over, short = (claim.weight * (1 + sign * claim.skew) / 2 for sign in (1, -1))
        yield claim._replace(weight=over, skew=1)
        yield claim._replace(total=claim.total * share, weight=short, skew=-1)
