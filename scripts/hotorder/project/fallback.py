"""What a function gets that a projector found no trace of: the LLVM predictor's estimate.

That is of one call, as it is unknown how often the function runs.
"""

from collections.abc import Callable

from hotorder.core.cfg import Module
from hotorder.core.profile import Profiles
from hotorder.predict import PREDICTORS

FALLBACK = PREDICTORS["llvm"]


def completed(projected: Profiles, target: Module, predict: Callable[[], Profiles]) -> Profiles:
    """`projected` for every function of `target`. `predict` is called only if one is missing."""
    predicted = predict() if len(projected) < len(target) else {}
    return {name: projected.get(name) or predicted[name].as_prediction() for name in target}
