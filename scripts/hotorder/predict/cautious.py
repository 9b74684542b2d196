"""Predictions that a compiler can act on: LLVM's own, moved only where a predictor knows better.

A wrong weight costs run time, which a wrong place in an order of blocks does not. So a predictor's
probabilities are not taken as they are:

- A loop keeps LLVM's 32 trips unless scalar evolution proves its count. With a profile of few
  trips, which is what most loops have, LLVM would neither unroll nor vectorize any.
- What LLVM takes to be almost sure stays so. That is `__builtin_expect`, whose weights a profile
  replaces, an exception, and a path to `abort` or to a `cold` function.
- Any other branch gets the geometric mean of the two. Where the predictor is unsure, that keeps
  LLVM's choice, and it alone makes no edge less likely than about one in ten.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from math import sqrt
from pathlib import Path

from hotorder.core.cfg import Detail, Function, Module
from hotorder.core.loops import find_loops
from hotorder.core.method import Method
from hotorder.core.profile import Profiles
from hotorder.flow.propagate import Probabilities, propagate
from hotorder.llvm.extract import extracted
from hotorder.llvm.read import read_module
from hotorder.predict import PREDICTORS

ALMOST_NEVER = 0.001
DOUBT = 0.01
"""Is added to each of the predictor's probabilities."""
LEAST, MOST_TRIPS = 1e-9, 10_000


def predict(method: Method, module: Path, symbols: Set[str]) -> Profiles:
    """One call of each of the functions with these `symbols`."""
    with extracted(module, symbols) as path:
        functions = read_module(path, method.detail | Detail.PROBABILITIES)
    return {
        name: propagate(functions[name], list(blended(functions[name], shares)), 1 / MOST_TRIPS)
        for name, shares in _probabilities(method, functions).items()
    }


def blended(function: Function, predicted: Probabilities) -> Iterator[Sequence[float]]:
    forest = find_loops(function)
    for block, (llvm, ours) in enumerate(zip(function.probabilities, predicted, strict=True)):
        loop, targets = forest.innermost[block], function.successors[block]
        if loop and not all(forest.holds(loop, target) for target in targets):
            shares = ours if (loop.header, None) in function.exit_counts else llvm
        elif min(llvm, default=0) <= ALMOST_NEVER:
            shares = llvm
        else:
            shares = [sqrt(a * (b + DOUBT)) for a, b in zip(llvm, ours, strict=True)]
        yield [max(share / sum(shares), LEAST) for share in shares]


def _probabilities(method: Method, module: Module) -> Mapping[str, Probabilities]:
    """The counts of `learned` have unlikely edges rounded to 0, so it is asked directly."""
    if method.module == PREDICTORS["learned"].module:
        from hotorder.predict.learned import probabilities

        return probabilities(module, model=method.model)
    profiles = method.load()(module)
    return {name: [*map(p.shares, range(len(p.graph)))] for name, p in profiles.items()}
