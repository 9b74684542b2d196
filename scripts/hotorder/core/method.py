"""What the registries of predictors and projectors hold."""

import pkgutil
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hotorder.core.cfg import Detail


class Method(NamedTuple):
    """A heuristic, named as `module:function` so that only the one in use is imported."""

    address: str
    detail: Detail = Detail.NONE
    """What it reads of the IR beside the graph."""
    ours: bool = False
    """Whether the method is our own invention."""
    contexts: bool = False
    """Whether a projector is given calling contexts and trip counts beside the edge counts."""
    model: Path | None = None
    """The file that a learned predictor is to use in the place of its default model."""

    @property
    def module(self) -> str:
        return self.address.partition(":")[0]

    def load(self) -> Any:
        function = pkgutil.resolve_name(self.address)
        return partial(function, model=self.model) if self.model else function
