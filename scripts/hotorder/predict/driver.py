"""Running any predictor on a file of IR."""

from pathlib import Path

from hotorder.core.method import Method
from hotorder.core.profile import Profiles
from hotorder.llvm.read import read_module


def run_predictor(predictor: Method, module: Path) -> Profiles:
    profiles: Profiles = predictor.load()(read_module(module, predictor.detail))
    return {name: profile.as_prediction() for name, profile in profiles.items()}


def with_model(method: Method, model: Path | None) -> Method:
    """`method`, using this file if it is the learned predictor. The others have no model."""
    return method._replace(model=model) if method.module == "hotorder.predict.learned" else method
