"""Running any predictor on a file of IR."""

from collections.abc import Set
from contextlib import nullcontext
from pathlib import Path

from hotorder.core.method import Method
from hotorder.core.profile import Profiles
from hotorder.llvm.extract import extracted
from hotorder.llvm.read import read_module


def run_predictor(predictor: Method, module: Path, only: Set[str] | None = None) -> Profiles:
    """With `only`, the predictor sees no other functions than those with these symbols."""
    with nullcontext(module) if only is None else extracted(module, only) as path:
        functions = read_module(path, predictor.detail)
    profiles: Profiles = predictor.load()(functions)
    return {name: profile.as_prediction() for name, profile in profiles.items()}


def with_model(method: Method, model: Path | None) -> Method:
    """`method`, using this file if it is the learned predictor. The others have no model."""
    return method._replace(model=model) if method.module == "hotorder.predict.learned" else method
