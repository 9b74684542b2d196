"""Predictors, which estimate a profile from the IR alone: `predict(module) -> profiles`."""

from hotorder.core.cfg import Detail
from hotorder.core.method import Method

_CODE = Detail.INSTRUCTIONS | Detail.LABELS | Detail.PARAMETERS

PREDICTORS = {
    "llvm": Method("hotorder.predict.llvm:predict", Detail.PROBABILITIES),
    "wu-larus": Method("hotorder.predict.wu_larus:predict", _CODE, ours=True),
    "learned": Method("hotorder.predict.learned:predict", _CODE | Detail.PROBABILITIES, ours=True),
    "random": Method("hotorder.predict.random:predict"),
}
DEFAULT_PREDICTOR = "learned"
