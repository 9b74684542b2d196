"""What each function of the new build descends from: an old function, and that one's record."""

from collections.abc import Mapping
from functools import cached_property

from hotorder.formats.profdata import VTABLES, Profdata, Record
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.symbols import FunctionKey
from hotorder.match.edited_functions import find_originals, find_records, find_vtables
from hotorder.refresh.builds import Build
from hotorder.refresh.evidence import Measured


class Lineage:
    """A name is spelled in three ways: in the profile, in the old build and in the new one."""

    def __init__(self, profile: Profdata, old: Build, new: Build) -> None:
        self.profile, self.old, self.new = profile, old, new
        self.keys = find_records(old.functions, profile.records)
        self.unclaimed = set(profile.records) - set(self.keys.values())
        self.fitting = find_records(new.functions, self.unclaimed)
        """Records that fit the new build as they are: the profile is ahead of the old one here,
        or the old file did not compile."""
        self.lost = self._lost()
        """The old functions whose new file did not compile."""
        self.originals = self._originals()
        self.keys |= {f: key for f, key in self.fitting.items() if self.originals[f] is f}

    @cached_property
    def records(self) -> Mapping[Instrumented, Record]:
        """Those of the old functions, with the old build's names."""
        return {f: self.profile.records[key].renamed(self._built) for f, key in self.keys.items()}

    @cached_property
    def measured(self) -> Mapping[Instrumented, Measured]:
        return {f: Measured.of(f, r) for f, r in self.records.items() if not r.is_pseudo}

    @cached_property
    def renamed(self) -> Mapping[str, str]:
        """The new name of each old function and vtable."""
        names = {old.key.name: new.key.name for new, old in self.originals.items()}
        return names | find_vtables(self.old.vtables, self.new.vtables)

    def unchanged(self, key: FunctionKey) -> Record:
        """A record of the profile, with the new build's names."""
        return self.profile.records[key].renamed(self._built).renamed(self.renamed)

    @cached_property
    def _built(self) -> Mapping[str, str]:
        sites = (site for r in self.profile.records.values() for site in r.values.get(VTABLES, ()))
        vtables = find_vtables(sorted({name for site in sites for name in site}), self.old.vtables)
        return {key.name: function.key.name for function, key in self.keys.items()} | vtables

    def _lost(self) -> set[Instrumented]:
        news = self.new.functions
        failed = {source.name for source in self.new.failures}
        present = {(f.key.symbol, f.source.name if f.static else "") for f in news}
        return {
            f
            for f in self.old.functions
            if f.source.name in failed
            and (f.key.symbol, f.source.name if f.static else "") not in present
        }

    def _originals(self) -> dict[Instrumented, Instrumented]:
        """A function that the profile has, and the old build lacks, is its own original."""
        known = {f.key.symbol for f in self.old.functions}
        unknown = [f for f in self.new.functions if f.key.symbol not in known]
        unread = find_records(unknown, self.unclaimed, any_hash=True)
        olds = [f for f in self.old.functions if f not in self.lost]
        found = find_originals(olds, [f for f in self.new.functions if f not in unread])
        return {f: f for f in [*unread, *self.fitting]} | found
