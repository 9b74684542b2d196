"""How often each function of the new build is entered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hotorder.core.calls import callers
from hotorder.llvm.instrumented import Instrumented
from hotorder.refresh.evidence import Measured


class Entries(NamedTuple):
    calls: float
    guessed: bool = False
    seen: float = 1
    """The share of them that known calls make. The others may now run inlined in a caller."""


class Ledger:
    """A function is entered as often as before, plus or minus the calls that came and went."""

    def __init__(
        self,
        measured: Iterable[Measured],
        olds: Mapping[Instrumented, Measured],
        news: Iterable[Instrumented],
        renamed: Mapping[str, str],
    ) -> None:
        self._olds = olds
        self._ran: dict[Instrumented, bool] = {}
        self._before, self._gained = Counter[str](), Counter[str]()
        self._guessed: dict[str, dict[Instrumented, int]] = defaultdict(dict)
        """For each callee, the calls from the guessed blocks of each caller."""
        self._callers = callers({new: new.calls for new in news})
        self.calls = {new: old.calls(renamed) for new, old in olds.items()}
        """What each function calls, which is what its original did until it is entered."""
        self.unknown: set[Instrumented] = set()
        """Functions without counts that may run, though no call to them is seen."""
        for old in measured:
            self._gained.subtract(old.calls(renamed))
        for new, old in olds.items():
            self._before[new.key.name] += int(old.profile.blocks[0])
            self._gained.update(self.calls[new])
            self._ran[new] = any(old.profile.blocks)

    def enter(self, result: Measured, seen: float = 1) -> None:
        """Only the `seen` share of its calls is measured, or an inlined copy would count twice."""
        function, calls, guessed = result.function, result.calls({}), result.calls({}, guessed=True)
        self._gained.subtract(self.calls.get(function, {}))
        self.calls[function] = Counter({callee: round(n * seen) for callee, n in calls.items()})
        self._gained.update(self.calls[function])
        guessed.update(calls - self.calls[function])
        for callee in calls:
            self._guessed[callee].pop(function, None)
        for callee, count in guessed.items():
            self._guessed[callee][function] = count
        self._ran[function] = any(result.profile.blocks)
        self.unknown.discard(function)

    def entries(self, function: Instrumented) -> Entries:
        """A guess neither adds to a measured count nor takes from it.

        Nor are calls taken away that may only have gone out of sight: through a pointer, into
        another library, or into a function that we know nothing of.
        """
        name = function.key.name
        before, guessed = self._before[name], self._guessed[name]
        seen = max(before + self._gained[name], 0)
        if function not in self._olds or not before:
            return Entries(max(seen, sum(guessed.values())), sum(guessed.values()) > seen)
        hidden = (
            function.exposed or guessed or not self.unknown.isdisjoint(dict(self._callers[name]))
        )
        calls = max(seen, before) if hidden else seen
        own = self._olds[function].profile.blocks[0]  # copies of an inline function share a name
        return Entries(calls * own / before, seen=seen / calls if calls else 1)

    def is_dead(self, function: Instrumented) -> bool:
        """Whether it is called, but only by functions that never ran."""
        sites = self._callers[function.key.name]
        if function.exposed and not function.inline:
            return False
        return bool(sites) and not any(self._ran.get(caller, True) for caller, _ in sites)
