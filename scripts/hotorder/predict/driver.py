"""Running any predictor on a file of IR."""

from collections.abc import Set
from pathlib import Path

from hotorder.core.method import Method
from hotorder.core.profile import Profiles
from hotorder.llvm.read import read_module


def run_predictor(predictor: Method, module: Path, only: Set[str] | None = None) -> Profiles:
    """With `only`, the predictor sees no other functions than those with these symbols."""
    functions = read_module(module, predictor.detail, only)
    seen = functions if only is None else {name: functions[name] for name in sorted(only)}
    profiles: Profiles = predictor.load()(seen)
    return {name: profile.as_prediction() for name, profile in profiles.items()}


def with_model(method: Method, model: Path | None) -> Method:
    """`method`, using this file if it is the learned predictor. The others have no model."""
    return method._replace(model=model) if method.module == "hotorder.predict.learned" else method
