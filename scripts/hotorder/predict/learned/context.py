"""The calling context of each function as numbers, for the graph network of `table_models`."""

from math import log, log1p

import numpy as np
from numpy.typing import NDArray

from hotorder.core.calls import callers
from hotorder.core.cfg import Module
from hotorder.flow.propagate import propagate
from hotorder.predict.analysis.code import Code, integer

SITE = ("frequency", "loop_depth", "constants", "ends_program", "caller_blocks", "caller_sites")
"""Of a call: its frequency in its caller by LLVM's estimate, and so on."""
SIZE = 3 * len(SITE)


def contexts(module: Module) -> dict[str, NDArray[np.float32]]:
    """The mean and the greatest of its call sites' features, and the mean of its callers' means."""
    codes = [Code(function) for function in module.values()]
    sites = callers({code: code.calls for code in codes})
    frequencies = {code: propagate(code.function, code.function.probabilities) for code in codes}

    def described(code: Code, block: int, position: int) -> list[float]:
        body = code.function.instructions[block]
        return [
            log(frequencies[code].blocks[block] + 1e-6),
            code.forest.depth(block),
            sum(integer(operand) is not None for operand in body[position].operands),
            body[-1].opcode == "unreachable",
            log(len(code.function)),
            log1p(len(sites[code.symbol])),
        ]

    none = [np.zeros(len(SITE))]
    rows = {c: [described(caller, *s[:2]) for caller, s in sites[c.symbol]] for c in codes}
    means = {code: np.mean(rows[code] or none, axis=0) for code in codes}
    found = {}
    for code in codes:
        greatest = np.max(rows[code] or none, axis=0)
        above = [means[caller] for caller, _ in sites[code.symbol]]
        mean_above = np.mean(above or none, axis=0)
        parts = means[code], greatest, mean_above
        found[code.function.name] = np.concatenate(parts, dtype=np.float32)
    return found
