"""Code that moved from one function to another, as it was inlined or extracted.

The blocks that a new function's original leaves unmatched are aligned with what is left over of
the old functions that they may have come from.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hotorder.core.calls import callers
from hotorder.llvm.instrumented import Instrumented, Names, is_outermost
from hotorder.match.alignment import MOVED, Alignment, align
from hotorder.match.edited_functions import grouped
from hotorder.refresh.evidence import Measured

MOST_SOURCES = 4
"""How many old functions are tried for each new one, the hottest first."""


class Move(NamedTuple):
    """Blocks of a new function that were in `source`."""

    source: Measured
    matching: Alignment
    share: float = 1
    """The share of their runs that moved with them, or 0 if that is not known."""


class Edit(NamedTuple):
    """Where the code of a new function was."""

    new: Instrumented
    old: Measured | None
    matching: Alignment
    moves: Sequence[Move]
    replaced: float
    """The highest count of the code that `old` had and that is nowhere now."""


class Moves:
    """`olds` has the original of each new function, and `matchings` its matched blocks."""

    def __init__(
        self,
        measured: Mapping[Instrumented, Measured],
        olds: Mapping[Instrumented, Measured],
        matchings: Mapping[Instrumented, Alignment],
        news: Sequence[Instrumented],
        renamed: Mapping[str, str],
    ) -> None:
        self._measured, self._olds, self._matchings = measured, olds, matchings
        self._renamed = renamed
        self._successors = {old.function: new for new, old in olds.items()}
        self._matched = {(olds[f].function, b) for f in olds for b, _ in matchings[f].values()}
        self._taken: set[tuple[Instrumented, int]] = set()
        self._named = grouped(measured, lambda old: renamed.get(old.key.name, old.key.name))
        self._dropped = {old: self._dropped_callees(old) for old in measured}
        self._inlined = {callee for callees in self._dropped.values() for callee in callees}
        self._callers = callers({old.function: new.calls for new, old in olds.items()})
        self._moves = {new: self._into(new) for new in news}

    def is_spare(self, old: Instrumented, block: int) -> bool:
        """Whether an old block's runs may now happen in another function."""
        return (old, block) not in self._matched or old in self._inlined

    def edit(self, new: Instrumented) -> Edit:
        old = self._olds.get(new)
        gone = (old.profile.blocks[b] for b in self._free(old.function)) if old else ()
        return Edit(new, old, self._matchings.get(new, {}), self._moves[new], max(gone, default=0))

    def out_of_line(self, new: Instrumented) -> list[Move]:
        """From the inlined copies of a function that are gone, and that no other one has taken.

        - sum += score(x);
        + sum += hook(x);  // hook = &score
        """
        own = {names[-1]: block for block, names in _decisions(new) if is_outermost(names)}
        same: dict[Instrumented, Alignment] = defaultdict(dict)
        for name, block in own.items():
            for old, original in self._lost_decisions.get(name, {}).items():
                if (old, original) not in self._taken:
                    same[old][block] = original, MOVED
        moves = []
        for old, matching in same.items():
            inlined = any(not is_outermost(n) for _, n in _decisions(old) if n[-1] in own)
            if inlined or 2 * len(matching) > len(set(own.values())):
                aligned = align(old, new, self._free(old), range(len(new)))
                moves.append(Move(self._measured[old], matching | aligned))
                self._taken |= {(old, original) for original, _ in moves[-1].matching.values()}
        return moves

    @cached_property
    def _lost_decisions(self) -> Mapping[str, Mapping[Instrumented, int]]:
        """For each decision, the old functions that ran it and lost it, and its block there."""
        fewer = _copies(self._measured) - _copies(self._moves)
        lost: dict[str, dict[Instrumented, int]] = defaultdict(dict)
        for old, measured in self._measured.items():
            new = self._successors.get(old)
            kept = {names for _, names in _decisions(new)} if new else ()
            for block, names in _decisions(old):
                if names[-1] in fewer and names not in kept and measured.profile.blocks[block]:
                    lost[names[-1]][old] = block
        return lost

    def _dropped_callees(self, old: Instrumented) -> list[Instrumented]:
        """Those that an old function ran, and now calls from fewer places."""
        new, renamed = self._successors.get(old), self._renamed
        places = Counter(renamed.get(name, name) for *_, name in old.calls)
        places.subtract(name for *_, name in (new.calls if new else ()))
        ran = +self._measured[old].calls(renamed)
        return [callee for name in ran if places[name] > 0 for callee in self._named[name]]

    def _into(self, new: Instrumented) -> list[Move]:
        """From the callees that its original no longer calls, and from its callers' originals."""
        matched = self._matchings.get(new, {})
        unmatched = [
            block for block, tokens in enumerate(new.tokens) if tokens and block not in matched
        ]
        if not unmatched:
            return []
        inlined = self._dropped[self._olds[new].function] if new in self._olds else []
        left = {old: self._left(old) for old in dict(self._callers[new.key.name])}
        left |= {old: list(range(len(old))) for old in inlined}
        moves = []
        for old, matching in self._aligned(new, unmatched, left).items():
            blocks = {(old, block) for block, _ in matching.values()}
            share = self._share(old, new) if old in inlined else self._taken.isdisjoint(blocks)
            moves.append(Move(self._measured[old], matching, share))
            self._taken |= blocks
        return moves

    def _share(self, callee: Instrumented, caller: Instrumented) -> float:
        """The share of an old function's entries that one caller made, if it now makes none."""
        name = self._renamed.get(callee.key.name, callee.key.name)
        entries = self._measured[callee].profile.blocks[0]
        if not entries or any(called == name for *_, called in caller.calls):
            return 0
        return self._olds[caller].calls(self._renamed)[name] / entries

    def _left(self, old: Instrumented) -> list[int]:
        return [
            b for b, tokens in enumerate(old.tokens) if tokens and (old, b) not in self._matched
        ]

    def _free(self, old: Instrumented) -> list[int]:
        return [block for block in self._left(old) if (old, block) not in self._taken]

    def _aligned(
        self, new: Instrumented, blocks: Sequence[int], left: Mapping[Instrumented, Sequence[int]]
    ) -> dict[Instrumented, Alignment]:
        """Each of `blocks` goes to the source that has the most similar one."""
        heat = {old: sum(self._measured[old].profile.blocks[b] for b in left[old]) for old in left}
        sources = sorted(filter(heat.get, left), key=heat.__getitem__, reverse=True)[:MOST_SOURCES]
        best: dict[int, tuple[float, Instrumented, int]] = {}
        for old in sources:
            for block, (original, likeness) in align(old, new, left[old], blocks).items():
                if block not in best or likeness > best[block][0]:
                    best[block] = likeness, old, original
        matchings: dict[Instrumented, Alignment] = defaultdict(dict)
        for block, (likeness, old, original) in best.items():
            matchings[old][block] = original, likeness
        return matchings


def _copies(functions: Iterable[Instrumented]) -> Counter[str]:
    """How often each decision occurs, but for its own function if a pointer may call that."""
    return Counter(
        names[-1]
        for function in functions
        for _, names in _decisions(function)
        if not (function.address_taken and is_outermost(names))
    )


def _decisions(function: Instrumented) -> Iterator[tuple[int, Names]]:
    """The block and the names of each branch and site that has a source location."""
    sites = ((site.block, site.names) for site in function.sites)
    return ((block, names) for block, names in (*enumerate(function.decisions), *sites) if names)
