"""Finding code that moved from one function to another, so that its counts can follow it.

Each new function has already been aligned with its *original*, its version in the old build. Its
blocks that found no match there may have come from another old function, in three ways:

- A callee was inlined into it, by hand or by LLVM, which inlines small functions before it places
  counters. The blocks were in a function that the original called.
- It was extracted from a caller. The blocks were in that caller's original, and are unmatched too.
- It used to be inlined, and is now called through a pointer. No call shows where the blocks were,
  so they are found by the source text of their *decisions*: branches, selects and value profiles.

The result for each new function is an `Edit`, from which `carry_function` solves for its counts. It
has the first two kinds of move. `carry_program` asks for the third, by `take_inlined_copies`, only
when it finds no call to a function whose address is taken.

Blocks are compared by their *tokens*, which are their operations and source text. One that only
jumps has none. A function's *own text* is what was not inlined into it (`is_outermost`).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hotorder.core.calls import callers
from hotorder.llvm.instrumented import Instrumented, Names, is_outermost
from hotorder.match.alignment import MIN_MOVED, Alignment, BlockMatch, align
from hotorder.match.edited_functions import grouped
from hotorder.refresh.counts import ProfiledFunction
from hotorder.refresh.pairing import FunctionPairing

MAX_SOURCES = 4
"""How many old functions, the hottest first, are aligned with each new one. It bounds the time."""


class Move(NamedTuple):
    """Blocks of a new function that were in `source`, an old function other than its original."""

    source: ProfiledFunction
    alignment: Alignment
    fraction: float = 1
    """The fraction of their old runs that moved with them, or 0 if that is not known."""


class Edit(NamedTuple):
    """A new function, and where its code was in the old build."""

    new: Instrumented
    old: ProfiledFunction | None = None
    """Its original, if it has one with counts."""
    alignment: Alignment = {}  # noqa: RUF012
    """With that original."""
    moves: Sequence[Move] = ()
    deleted_count: float = 0
    """The highest count among the original's blocks that were found in no new function so far."""


class Moves:
    """The moves of a whole program. `alignments` aligns each new function with its original."""

    def __init__(self, pairing: FunctionPairing, alignments: Mapping[Instrumented, Alignment]):
        self._profiles, self._originals = pairing.old_profiles, pairing.original_profiles
        self._alignments, self._new_names = alignments, pairing.new_names
        self._new_version = {old.function: new for new, old in self._originals.items()}
        self._callers = callers({old: new.calls for old, new in self._new_version.items()})
        """For each name, the originals of the new functions that call it."""
        self._matched = {
            old: {match.old_block for match in alignments[new].values()}
            for old, new in self._new_version.items()
        }
        """The blocks of each old function that are matched in its own new version."""
        self._taken: set[tuple[Instrumented, int]] = set()
        """The old blocks that are part of some move."""
        self._by_new_name = grouped(self._profiles, self._new_name)
        self._dropped = {old: self._dropped_callees(old) for old in self._profiles}
        self._maybe_inlined = {callee for callees in self._dropped.values() for callee in callees}
        self._moves = {new: self._moves_into(new) for new in pairing.new.functions}

    def may_have_moved(self, old: Instrumented, block: int) -> bool:
        """Whether some of an old block's runs may now happen in another function."""
        return block not in self._matched.get(old, ()) or old in self._maybe_inlined

    def edit(self, new: Instrumented) -> Edit:
        old, alignment = self._originals.get(new), self._alignments.get(new, {})
        deleted = (old.profile.blocks[b] for b in self._untaken(old.function)) if old else ()
        return Edit(new, old, alignment, self._moves[new], max(deleted, default=0))

    def take_inlined_copies(self, new: Instrumented) -> list[Move]:
        """The moves from old inlined copies of `new` that are gone, and that no move has taken yet.

            - sum += score(x);   // was inlined, so the caller had score's counts
            + sum += hook(x);    // hook = &score

        An old function that lost a decision of the own text of `new` is a source in two cases: it
        had that text through inlining, or it lost the decisions of more than half the blocks of
        `new` that have one, as when its own code became `new`. Fewer may be equal lines by chance.
        The copy is gone, so all its runs move. Blocks that are paired by a decision alone get the
        least similarity that moved code may have, `MIN_MOVED`.
        """
        own = {names[-1]: block for block, names in _decisions(new) if is_outermost(names)}
        by_text: dict[Instrumented, Alignment] = defaultdict(dict)
        for name, block in own.items():
            for old, old_block in self._lost_decisions.get(name, {}).items():
                if (old, old_block) not in self._taken:
                    by_text[old][block] = BlockMatch(old_block, MIN_MOVED)
        moves = []
        for old, alignment in by_text.items():
            inlined = any(not is_outermost(n) for _, n in _decisions(old) if n[-1] in own)
            if inlined or 2 * len(alignment) > len(set(own.values())):
                alignment |= align(old, new, among=(self._untaken(old), range(len(new))))
                moves.append(Move(self._profiles[old], alignment))
                self._taken |= {(old, match.old_block) for match in alignment.values()}
        return moves

    @cached_property
    def _lost_decisions(self) -> Mapping[str, Mapping[Instrumented, int]]:
        """For each decision, the old functions that ran it and no longer have it, and its block.

        Only decisions of which the whole program now has fewer copies are listed. Otherwise the
        copy may merely have moved, as when the code around it was extracted.
        """
        fewer = _count_copies(self._profiles) - _count_copies(self._moves)
        lost: dict[str, dict[Instrumented, int]] = defaultdict(dict)
        for old, profiled in self._profiles.items():
            new = self._new_version.get(old)
            kept = {names for _, names in _decisions(new)} if new else ()
            for block, names in _decisions(old):
                if names[-1] in fewer and names not in kept and profiled.profile.blocks[block]:
                    lost[names[-1]][old] = block
        return lost

    def _dropped_callees(self, old: Instrumented) -> list[Instrumented]:
        """The old functions that `old` called in the run, and now has fewer call sites for."""
        new, names = self._new_version.get(old), self._new_names
        removed = Counter(names.get(site.callee, site.callee) for site in old.calls)
        removed.subtract(site.callee for site in (new.calls if new else ()))
        ran = +self._profiles[old].calls(names)  # `+` drops the callees with a count of 0
        return [callee for name in ran if removed[name] > 0 for callee in self._by_new_name[name]]

    def _moves_into(self, new: Instrumented) -> list[Move]:
        """Look for the unmatched blocks of `new` in its former callees and in its callers.

        Inlined:     - spin(n);
                     + for (k = 0; k < n; k++) ...     // any block of spin may match
        Extracted:   - switch (i % 16) { ... }
                     + tail(i);                        // what the caller lost may match in tail

        Extracted blocks bring all their runs. If another new function has taken some of those
        blocks, it is unknown how many runs came here.
        """
        matched = self._alignments.get(new, {})
        unmatched = [block for block in new.blocks_with_code if block not in matched]
        if not unmatched:
            return []
        inlined = self._dropped[self._originals[new].function] if new in self._originals else []
        calling = dict.fromkeys(caller for caller, _ in self._callers[new.key.name])
        candidates = {old: self._unmatched(old) for old in calling}
        candidates |= {old: list(range(len(old))) for old in inlined}
        moves = []
        for old, alignment in self._align_with_sources(new, unmatched, candidates).items():
            blocks = {(old, match.old_block) for match in alignment.values()}
            is_first = self._taken.isdisjoint(blocks)
            fraction = self._inlined_fraction(old, new) if old in inlined else int(is_first)
            moves.append(Move(self._profiles[old], alignment, fraction))
            self._taken |= blocks
        return moves

    def _inlined_fraction(self, callee: Instrumented, caller: Instrumented) -> float:
        """The fraction of an old function's entries that came from the original of `caller`.

        If `caller` still calls it, only an unknown part of those calls was inlined, and this is 0.
        """
        name, entries = self._new_name(callee), self._profiles[callee].profile.blocks[0]
        if not entries or any(site.callee == name for site in caller.calls):
            return 0
        return self._originals[caller].calls(self._new_names)[name] / entries

    def _align_with_sources(
        self, new: Instrumented, blocks: list[int], candidates: Mapping[Instrumented, list[int]]
    ) -> dict[Instrumented, Alignment]:
        """Align `blocks` with the candidate blocks of each of the hottest old functions that ran.

        A block that finds a match in several of them keeps the most similar one.
        """
        counts = {old: self._profiles[old].profile.blocks for old in candidates}
        runs = {old: sum(counts[old][block] for block in candidates[old]) for old in candidates}
        best: dict[int, tuple[Instrumented, BlockMatch]] = {}
        for old in sorted(filter(runs.get, runs), key=runs.__getitem__, reverse=True)[:MAX_SOURCES]:
            for block, match in align(old, new, among=(candidates[old], blocks)).items():
                if block not in best or match.similarity > best[block][1].similarity:
                    best[block] = old, match
        alignments: dict[Instrumented, Alignment] = defaultdict(dict)
        for block, (old, match) in best.items():
            alignments[old][block] = match
        return alignments

    def _new_name(self, old: Instrumented) -> str:
        return self._new_names.get(old.key.name, old.key.name)

    def _unmatched(self, old: Instrumented) -> list[int]:
        """The blocks with code that are not matched in the function's own new version."""
        matched = self._matched.get(old, ())
        return [block for block in old.blocks_with_code if block not in matched]

    def _untaken(self, old: Instrumented) -> list[int]:
        """Those of them that are part of no move either."""
        return [block for block in self._unmatched(old) if (old, block) not in self._taken]


def _count_copies(functions: Iterable[Instrumented]) -> Counter[str]:
    """How many copies of each decision these functions have.

    The own text of a function whose address is taken does not count. Otherwise the body that is
    emitted for the pointer's sake would hide the loss of an inlined copy.
    """
    return Counter(
        names[-1]
        for function in functions
        for _, names in _decisions(function)
        if not (function.address_taken and is_outermost(names))
    )


def _decisions(function: Instrumented) -> Iterator[tuple[int, Names]]:
    """The block and the names of each decision that has a source location.

    `names[-1]` is the same for all copies of a decision, wherever they were inlined.
    """
    sites = ((site.block, function.names(site.condition)) for site in function.sites)
    return ((block, names) for block, names in (*enumerate(function.decisions), *sites) if names)
