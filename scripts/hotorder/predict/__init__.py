"""Predictors, which estimate a profile from the IR alone: `predict(module) -> profiles`."""

from pathlib import Path

from hotorder.core.cfg import Detail
from hotorder.core.method import Method

_CODE = Detail.INSTRUCTIONS | Detail.LABELS | Detail.PARAMETERS
_ANALYSES = Detail.PROBABILITIES | Detail.EXIT_COUNTS

PREDICTORS = {
    "llvm": Method("hotorder.predict.llvm:predict", Detail.PROBABILITIES),
    "wu-larus": Method("hotorder.predict.wu_larus:predict", _CODE),
    "learned": Method("hotorder.predict.learned:predict", _CODE | _ANALYSES, ours=True),
    "random": Method("hotorder.predict.random:predict"),
}
DEFAULT_PREDICTOR = "learned"
SHIPPED_MODEL = Path(__file__).with_name("learned") / "model.ubj"
