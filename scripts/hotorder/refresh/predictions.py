"""The static predictor's estimates, for the few functions whose branches no old count tells.

Predicting a whole file takes about as long as compiling it, and each call has to read the file
anew. So the functions that are likely to be asked for are predicted together, and no others.
"""

from collections.abc import Callable, Iterable, Set
from functools import partial
from pathlib import Path

from hotorder.core.method import Method
from hotorder.core.profile import Profile, Profiles
from hotorder.llvm import workers
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.tools import Installation
from hotorder.match.edited_functions import grouped
from hotorder.predict.driver import run_predictor

type Predictor = Callable[[Path, Set[str]], Profiles]
"""Estimates the functions with these symbols in a file of bitcode."""
type Predict = Callable[[Instrumented], Profile]


def predictor_for(method: Method, llvm: Installation) -> Predictor:
    """For bitcode that `llvm` wrote."""
    return partial(workers.call, llvm, 1, run_predictor, method)


def on_demand(predictor: Predictor, likely: Iterable[Instrumented]) -> Predict:
    waiting, done = grouped(likely, lambda function: function.module), dict[object, Profile]()

    def predict(function: Instrumented) -> Profile:
        if (function.module, function.name) not in done:
            symbols = {each.name for each in (function, *waiting.pop(function.module, ()))}
            for symbol, profile in predictor(function.module, symbols).items():
                done[function.module, symbol] = profile
        return done[function.module, function.name]

    return predict
