"""How often each function of the new build is entered.

The counts inside an edited or new function are scaled to its entry count, so that comes first. It
is the entry count of the function's *original* (its version in the old build), plus the calls that
the edit added, less those that it removed:

      for (i = 0; i < 1000; i++) {
        step(i);
    +   step(-i);                      // step is now entered 2000 times

Calls are known from the block counts of the callers, so `carry_program` works from callers to
callees and tells the `CallTally` of each result. A call is *guessed* if no old count confirms the
count of its block. Guessed calls are tallied apart, and never change a measured entry count.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from hotorder.core.calls import callers
from hotorder.llvm.instrumented import Instrumented
from hotorder.refresh.counts import ProfiledFunction
from hotorder.refresh.pairing import FunctionPairing


class EntryCount(NamedTuple):
    calls: float
    guessed: bool = False
    """Whether `calls` rests on guessed calls."""
    confirmed_fraction: float = 1
    """The fraction of `calls` that the tally accounts for. The rest is kept from the old run only
    because the function may have callers that we cannot see."""


class CallTally:
    """The calls to each function of the new build, as far as they are known yet."""

    def __init__(self, pairing: FunctionPairing) -> None:
        self._originals, names = pairing.original_profiles, pairing.new_names
        self._callers = callers({new: new.calls for new in pairing.new.functions})
        self._ran = {new: any(old.profile.blocks) for new, old in self._originals.items()}
        self.calls = {new: old.calls(names) for new, old in self._originals.items()}
        """The calls that each function makes. Until its `update`, those of its original."""
        self.unprofiled: set[Instrumented] = set()
        """The functions that got no counts. They may run all the same, and call others."""
        self._old_entries = Counter[str]()
        self._change = Counter[str]()
        """For each callee, the calls in the new build less those in the old one."""
        self._guessed: dict[str, dict[Instrumented, int]] = defaultdict(dict)
        """For each callee, the guessed calls from each caller."""
        for old in pairing.old_profiles.values():
            self._change.subtract(old.calls(names))
        for new, old in self._originals.items():
            self._old_entries[new.key.name] += int(old.profile.blocks[0])
            self._change.update(self.calls[new])

    def update(self, result: ProfiledFunction, confirmed_fraction: float = 1) -> None:
        """Replace the calls that a new function was taken to make by those of its `result`.

        Only the `confirmed_fraction` of them is tallied, and the rest counts as guessed:

              void f(void) { g(); }       // edited elsewhere; not static, so it keeps its entries
            - int main(void) { f(); }
            + int main(void) { g(); }     // g must not get both main's calls and f's
        """
        caller, calls, guessed = result.function, result.calls({}), result.calls({}, guessed=True)
        confirmed = Counter({callee: round(n * confirmed_fraction) for callee, n in calls.items()})
        self._change.subtract(self.calls.get(caller, {}))
        self._change.update(confirmed)
        self.calls[caller] = confirmed
        guessed.update(calls - confirmed)
        for callee in calls:
            self._guessed[callee].pop(caller, None)
        for callee, count in guessed.items():
            self._guessed[callee][caller] = count
        self._ran[caller] = any(result.profile.blocks)
        self.unprofiled.discard(caller)

    def entry_count(self, function: Instrumented) -> EntryCount:
        name = function.key.name
        before, guessed = self._old_entries[name], sum(self._guessed[name].values())
        tallied = max(before + self._change[name], 0)
        # With no measured entry count to protect, the guessed calls decide if there are more.
        if function not in self._originals or not before:
            return EntryCount(max(tallied, guessed), guessed > tallied)
        calls = max(tallied, before) if self._may_have_hidden_calls(function) else tallied
        # Calls go by name. The copies of an inline function share one, and divide them as before.
        own = self._originals[function].profile.blocks[0]
        return EntryCount(calls * own / before, confirmed_fraction=tallied / calls if calls else 1)

    def is_dead(self, function: Instrumented) -> bool:
        """Whether it has callers, none of which runs, and no others are likely.

        Others are likely if it is not static or its address is taken. An inline function is exempt,
        since only the files that define it can call it.
        """
        sites = self._callers[function.key.name]
        if function.exposed and not function.inline:
            return False
        return bool(sites) and not any(self._ran.get(caller, True) for caller, _ in sites)

    def _may_have_hidden_calls(self, function: Instrumented) -> bool:
        """Whether calls that left the tally may still happen, so that it should lose no entries.

        They may now come through a pointer or from another library, from a guessed block, or from
        a function without counts:

            - finish();
            + atexit(finish);
        """
        name = function.key.name
        from_unprofiled = (caller in self.unprofiled for caller, _ in self._callers[name])
        return function.exposed or bool(self._guessed[name]) or any(from_unprofiled)
