"""Which record of the profile belongs to which old function, and which old function to which new.

A *record* is a function's entry in the profile. It *fits* a function that has its name and its CFG
hash. The *original* of a new function is the old function that it is a version of.
`match.edited_functions` does the searching; this module adds the cases in which the profile and
the two builds do not cover the same code.

One function can have three names, since a static function's name includes the path of its file:
`/ci/a.c;f` in the profile, `/v1/a.c;f` in the old build, and `/src/a.c;f` in the new one. Records
hold such names too, as targets of indirect calls and as vtables, so those are translated.
"""

from collections.abc import Mapping
from functools import cached_property

from hotorder.formats.profdata import Profdata, Record
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.site_kinds import VTABLES
from hotorder.llvm.symbols import FunctionKey
from hotorder.match.edited_functions import find_originals, find_records, find_vtables
from hotorder.refresh.builds import Build
from hotorder.refresh.counts import ProfiledFunction


class FunctionPairing:
    """The links from the profile to the old build, and from the old build to the new one.

    `by_code` also pairs functions of different names whose code is alike. That is of no use if the
    builds are inlined otherwise, since many functions then come and go.
    """

    def __init__(self, profile: Profdata, old: Build, new: Build, by_code: bool = True) -> None:
        self.profile, self.old, self.new = profile, old, new
        self.record_keys = find_records(old.functions, profile.records)
        """For each old function that a record fits, the key of that record."""
        self.unmatched_keys = set(profile.records) - set(self.record_keys.values())
        """The records that fit no old function: those of other libraries or other versions."""
        self.up_to_date = find_records(new.functions, self.unmatched_keys)
        """The new functions that one of those fits as it is. Either the profile is newer than the
        old build here, or the function's old file did not compile."""
        self.uncompiled = self._uncompiled()
        """The old functions that the new build lacks and whose file did not compile there. Nothing
        says that they were deleted or renamed."""
        self.originals = self._originals(by_code)
        """The original of each new function that has one."""
        self.record_keys |= {f: key for f, key in self.up_to_date.items() if self.originals[f] is f}
        self.new_names = {old.key.name: new.key.name for new, old in self.originals.items()}
        """From the old build's names of functions and vtables to the new build's."""
        self.new_names |= find_vtables(old.vtables, new.vtables)
        self._old_names = {key.name: f.key.name for f, key in self.record_keys.items()}
        """From the profile's names to the old build's."""
        sites = (site for r in profile.records.values() for site in r.values.get(VTABLES, ()))
        self._old_names |= find_vtables(sorted(set[str]().union(*sites)), old.vtables)
        self.records = {f: self._with_old_names(key) for f, key in self.record_keys.items()}
        """The record of each old function, with the old build's names in its value profiles."""

    @cached_property
    def old_profiles(self) -> Mapping[Instrumented, ProfiledFunction]:
        """The counts of each old function that can be carried over to the new build.

        A record with a pseudo count says only "hot" or "warm", and so has no counts.
        """
        usable = ((f, record) for f, record in self.records.items() if f not in self.uncompiled)
        return {f: ProfiledFunction.of(f, record) for f, record in usable if not record.is_pseudo}

    @cached_property
    def original_profiles(self) -> Mapping[Instrumented, ProfiledFunction]:
        """For each new function whose original is among `old_profiles`, that original's counts."""
        profiles = self.old_profiles
        return {new: profiles[old] for new, old in self.originals.items() if old in profiles}

    def with_new_names(self, key: FunctionKey) -> Record:
        """A record of the profile, with the new build's names in its value profiles."""
        return self._with_old_names(key).renamed(self.new_names)

    def _with_old_names(self, key: FunctionKey) -> Record:
        return self.profile.records[key].renamed(self._old_names)

    def _uncompiled(self) -> set[Instrumented]:
        def identity(function: Instrumented) -> tuple[str, str]:
            return function.key.symbol, function.source.name if function.static else ""

        failed = {source.name for source in self.new.failures}
        present = set(map(identity, self.new.functions))
        suspects = (function for function in self.old.functions if function.source.name in failed)
        return {function for function in suspects if identity(function) not in present}

    def _originals(self, by_code: bool) -> dict[Instrumented, Instrumented]:
        """A new function that the profile names and the old build lacks is its own original.

        That happens when its old file did not compile. The function is then not new, and must not
        be taken for some other old function under a new name. One that is `up_to_date` is also its
        own original, unless it has another.
        """
        old_symbols = {f.key.symbol for f in self.old.functions}
        added = [f for f in self.new.functions if f.key.symbol not in old_symbols]
        recorded = find_records(added, self.unmatched_keys, any_hash=True)
        candidates = [f for f in self.old.functions if f not in self.uncompiled]
        unrecorded = [function for function in self.new.functions if function not in recorded]
        found = find_originals(candidates, unrecorded, by_code)
        return {f: f for f in [*recorded, *self.up_to_date]} | found
