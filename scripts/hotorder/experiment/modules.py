"""The modules of one program as heuristics get them, each read once."""

from collections.abc import Mapping, Set
from dataclasses import fields
from functools import cache, lru_cache, partial
from operator import attrgetter
from pathlib import Path

from hotorder.core.cfg import Detail, Function, Module
from hotorder.core.profile import Profiles
from hotorder.experiment.artifacts import Counts
from hotorder.experiment.clock import timed
from hotorder.llvm.read import read_module
from hotorder.project.driver import names_that_ran

_CONTENTS = attrgetter(*(field.name for field in fields(Function)))


class ProgramModules:
    """Modules with the seconds to read them. A projector needs the `detail` only of what ran.

    A function that is the same as in a reference is that very object, so work on it is shared.
    """

    def __init__(self, detail: Detail, references: Mapping[Path, str], counts: Counts) -> None:
        self._detail, self._names, self._counts = detail, references, counts
        self.training, self.target = cache(self._training), lru_cache(maxsize=1)(self._target)
        self.references: dict[Path, tuple[Module, float]] = {}
        ran = set[str]()
        for path, name in references.items():
            ran |= names_that_ran(graphs := read_module(path), counts.training(name, graphs))
        for path in references:
            self.references[path] = self._read(path, ran)
        wanted = set[str]()  # only the detail shows what was inlined into those that ran
        for path, (module, _) in self.references.items():
            wanted |= names_that_ran(module, self.training(path, False))
        self._wanted, self._unread = wanted if references else None, wanted - ran

    def _training(self, path: Path, contexts: bool) -> Profiles:
        return self._counts.training(self._names[path], self.references[path][0], contexts)

    def _target(self, path: Path) -> tuple[Module, float]:
        if path in self.references:
            functions = self.references[path][0].values()
            if not any({f.name, f.source.name} & self._unread for f in functions):
                return self.references[path]
        return self._read(path, self._wanted)

    def _read(self, path: Path, of: Set[str] | None) -> tuple[Module, float]:
        module, seconds = timed(partial(self._with_edges, path, of))
        for reference, _ in self.references.values():
            for name in module.keys() & reference.keys():
                if _CONTENTS(module[name]) == _CONTENTS(reference[name]):
                    module[name] = reference[name]
        return module, seconds

    def _with_edges(self, path: Path, of: Set[str] | None) -> Module:
        """A graph keeps what it has worked out, so all cells pay for that with the reading."""
        module = read_module(path, self._detail, of)
        for name, function in module.items():
            _ = function.exits if of is None or name in of else function.edges
        return module
