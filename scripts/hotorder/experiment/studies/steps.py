"""Each step from the artifact's projectors to ours, scored on one program from O0 to O3."""

from collections.abc import Collection

import pandas as pd

from hotorder.core.cfg import Detail
from hotorder.core.sharing import Ledger
from hotorder.experiment.artifacts import Builds, Cell, Counts, flatten
from hotorder.experiment.stages.score import KEY, scored_rows
from hotorder.llvm.read import read_module
from hotorder.project.driver import names_that_ran
from hotorder.project.steps import STEPS
from hotorder.project.template import project_by

CELL = Cell("O0", "O3")


def score_steps(builds: Builds, counts: Counts, selected: Collection[str]) -> pd.DataFrame:
    """The rows of the functions that both builds have, with `projector: step` as the heuristic.

    A projector takes part if it or its `-artifact` version is among the `selected` heuristics.
    """
    projectors = [name for name in STEPS if name in selected or f"{name}-artifact" in selected]
    if not projectors or not set(CELL) <= counts.digests.keys():
        return pd.DataFrame(columns=KEY)
    detail = Detail.OPCODES | Detail.INSTRUCTIONS
    reference = read_module(builds.bitcode(CELL.reference), detail)
    profiles = counts.training(CELL.reference, reference)
    target = read_module(builds.bitcode(CELL.target), detail, names_that_ran(reference, profiles))
    estimates = {}
    with Ledger().open():  # several steps have one matcher
        for name in projectors:
            for step in STEPS[name]:
                projected = project_by(step.match, step.transfer, reference, profiles, target)
                estimates[f"{name}: {step.name}"] = {CELL: flatten(projected, target)}
    frames = [frame for frame, _ in scored_rows(builds, counts, estimates)]
    return pd.concat(frames) if frames else pd.DataFrame(columns=KEY)
