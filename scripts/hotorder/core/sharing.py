"""Work that heuristics have in common, which the experiment does once and charges to each.

Outside `with Ledger().open():` nothing is kept, and `once(work, x)` is `work(x)`.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any


class Ledger:
    """Results with the CPU seconds that each took."""

    def __init__(self) -> None:
        self.saved = 0.0
        """The seconds that all reused results would have taken to compute again."""
        self.results: dict[object, dict[object, tuple[Any, float, Any]]] = defaultdict(dict)

    def open(self) -> AbstractContextManager[object]:
        return _OPEN.set(self)

    def forget(self, is_done: Callable[[object], bool]) -> None:
        """Free each result that has an argument with which the caller is done."""
        for known in self.results.values():
            for key in [key for key, (*_, given) in known.items() if any(map(is_done, given))]:
                del known[key]


_OPEN = ContextVar[Ledger]("ledger")


def once[*Arguments, Result](
    work: Callable[[*Arguments], Result], *arguments: *Arguments, most: int = sys.maxsize
) -> Result:
    """`work(*arguments)`, of which at `most` so many results are kept. Nobody may change one.

    A tuple among the arguments is compared by its items, and anything else by identity.

    >>> with Ledger().open():
    ...     once(sorted, (2, 1)) is once(sorted, tuple([2, 1]))
    True
    """
    if not (ledger := _OPEN.get(None)):
        return work(*arguments)
    known = ledger.results[work]
    key = tuple([each if isinstance(each, tuple) else id(each) for each in arguments])
    result: Result
    if found := known.get(key):
        result, seconds, _ = found
        ledger.saved += seconds
        return result
    if len(known) >= most:
        known.clear()
    start = time.process_time() + ledger.saved
    result = work(*arguments)
    # The arguments are kept too, so that no other object gets the identity of one.
    known[key] = result, time.process_time() + ledger.saved - start, arguments
    return result
