"""The calls at which a predicted profile pays: those that clang inlines only if they are hot.

Predicted branch weights by themselves gain no time (docs/predicted-profiles.md). What gains is
the higher limit on the size of a callee at a hot call, and that only if the callee is soon done.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from hotorder.core.calls import callees_first
from hotorder.core.profile import Profile
from hotorder.llvm.instrumented import Instrumented
from hotorder.match.edited_functions import grouped

ALWAYS_INLINED, INLINED_IF_HOT = 45, 600
"""Sizes in instructions: LLVM's thresholds of 225 and 3000, at a cost of 5 for each."""
SHORT_CALL = 200
"""In a call that runs more instructions, the call itself is too small a part to be worth saving."""
LEAST_SHARE = 1 / 64
"""Of the count of the caller's hottest block. A call that is colder would not be hot for LLVM."""


def calls_worth_inlining(per_call: Mapping[Instrumented, Profile]) -> dict[Instrumented, float]:
    """The functions that have such calls, each with the count of the most frequent, per call.

    As in LLVM's inliner, callees come first, and grow by what is inlined into them in any case.
    A caller is left out if its long calls, which would be hot too, would add much code for nothing.
    """
    calls = dict(_visible_calls(per_call))
    uses = Counter(callee for sites in calls.values() for _, callee in sites)
    size, steps, found = dict[Instrumented, int](), dict[Instrumented, float](), {}
    for caller in callees_first({f: [callee for _, callee in calls[f]] for f in calls}):
        lengths, counts = [*map(len, caller.listing.bodies)], per_call[caller].blocks
        size[caller], least = sum(lengths), LEAST_SHARE * max(counts)
        steps[caller] = sum(length * count for length, count in zip(lengths, counts, strict=True))
        frequencies, wasted = [], 0
        for block, callee in calls[caller]:
            if callee not in size:  # the call closes a cycle
                continue
            if size[callee] <= ALWAYS_INLINED or (uses[callee] == 1 and not callee.exposed):
                size[caller] += size[callee]
                steps[caller] += counts[block] * steps[callee]
            elif size[callee] <= INLINED_IF_HOT and counts[block] >= least:
                if steps[callee] <= SHORT_CALL:
                    frequencies.append(counts[block])
                else:
                    wasted += size[callee]
        if frequencies and wasted <= INLINED_IF_HOT:
            found[caller] = max(frequencies)
    return found


def _visible_calls(
    functions: Collection[Instrumented],
) -> Iterator[tuple[Instrumented, list[tuple[int, Instrumented]]]]:
    """For each function, the block and the callee of each call to another one of the same file."""
    named = grouped(functions, lambda function: function.key.name)
    for caller in functions:
        calls = ((site.block, callee) for site in caller.calls for callee in named[site.callee][:1])
        visible = ((b, f) for b, f in calls if f.inline or f.module == caller.module)
        yield caller, [(block, callee) for block, callee in visible if callee is not caller]
