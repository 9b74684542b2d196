"""Predictors, which estimate a profile from the IR alone: `predict(module) -> profiles`."""

from hotorder.core.cfg import Detail
from hotorder.core.method import Method

PREDICTORS = {
    "llvm": Method("hotorder.predict.llvm:predict", Detail.PROBABILITIES),
    "random": Method("hotorder.predict.random:predict"),
}
DEFAULT_PREDICTOR = "llvm"
