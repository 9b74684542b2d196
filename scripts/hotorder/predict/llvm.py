"""The LLVM predictor (section 3.2 of the thesis): LLVM's branch probabilities, propagated."""

from hotorder.core.cfg import Module
from hotorder.core.profile import Profiles
from hotorder.flow.propagate import propagate


def predict(module: Module) -> Profiles:
    return {name: propagate(function, function.probabilities) for name, function in module.items()}
