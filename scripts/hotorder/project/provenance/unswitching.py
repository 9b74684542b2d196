"""Relaxes the soft constraints on code that only one version of an unswitched loop has.

A constraint says that the copies of an instruction run as often in the target build as it did in
the profiled one. simple-loop-unswitch can break that. It makes two *versions* of this loop, one for
each value of `verbose`, and a branch before them that chooses one:

    for (...) { crc = update(crc); if (verbose) print(crc); }

The version for `!verbose` loses `update` as dead code. Its one copy, in the other version, then
runs only as often as that version is chosen. `print` is in that version alone too, but keeps all
its runs. The two cases cannot be told apart, so we allow either count and any between them.
"""

from collections.abc import Iterable, Iterator
from math import prod

from hotorder.flow.constraints import SoftConstraint
from hotorder.project.provenance.branch_constraints import BranchEstimates
from hotorder.project.provenance.copies import CopyIndex


def relaxed(
    constraints: Iterable[SoftConstraint], target: CopyIndex, branches: BranchEstimates
) -> Iterator[SoftConstraint]:
    """Replace each constraint that lies wholly within one version by an upper and a lower bound.

    The upper bound is its total, and the lower is that times the probability that the version is
    chosen. Each bound keeps the cost that the constraint had for a miss on that side.
    """
    probabilities = {  # of each version, by its first block
        first: count / sum(branch.taken)
        for block, branch in branches.items()
        if branch.chooses_version
        for first, count in zip(target.function.successors[block], branch.taken, strict=True)
        if len(target.function.predecessors[first]) == 1
    }
    for constraint in constraints:
        # A term is a block or an edge, and an edge lies where it leads.
        blocks = [term if isinstance(term, int) else term[1] for term in constraint.terms]
        chosen = prod(  # versions nest if a loop was unswitched on several conditions
            probability
            for first, probability in (probabilities.items() if constraint.total else ())
            if all(target.dominators.dominates(first, block) for block in blocks)
        )
        if chosen == 1:
            yield constraint
            continue
        over, short = (constraint.weight * (1 + sign * constraint.skew) / 2 for sign in (1, -1))
        yield constraint._replace(weight=over, skew=1)
        yield constraint._replace(total=constraint.total * chosen, weight=short, skew=-1)
