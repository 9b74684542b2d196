"""Carrying counts to a build that is inlined otherwise, or to another view of it.

That is so for another kind of profile, another level and another release of clang. A function then
has no one original, since its blocks come from several old functions and theirs go to several new
ones. `provenance` sorts that out by source locations, once `match.edited_lines` has followed those
through any edits. Functions of which it finds no trace are predicted as new ones are.
"""

import copy
import math
from collections import Counter
from collections.abc import Iterable, Sequence

from hotorder.core.cfg import Function, Module
from hotorder.core.loops import find_loops
from hotorder.core.profile import Profile
from hotorder.llvm.instrumented import Instrumented
from hotorder.llvm.listing import source_of
from hotorder.match.alignment import align
from hotorder.match.edited_functions import grouped
from hotorder.match.edited_lines import SourceEdits
from hotorder.project.driver import names_that_ran
from hotorder.project.provenance import by_locations
from hotorder.refresh.carry_function import CarryContext, carry_function
from hotorder.refresh.carry_program import CarriedFunctions, callers_first
from hotorder.refresh.counts import ProfiledFunction
from hotorder.refresh.decisions import DecisionCounts, branch_decision
from hotorder.refresh.entry_counts import EntryCount
from hotorder.refresh.moves import Edit
from hotorder.refresh.pairing import FunctionPairing
from hotorder.refresh.predictions import Predictor, on_demand
from hotorder.refresh.records import with_record
from hotorder.refresh.report import Outcome

SAME_ENTRIES = 1e-3
"""An unchanged function keeps its record if its entry count changed by less than this fraction."""


def project_program(pairing: FunctionPairing, hot: int, predictor: Predictor) -> CarriedFunctions:
    """The counts of each new function that anything is known of. `hot` is the old hot threshold."""
    releases = {build.pipeline.partition(" ")[0] for build in (pairing.old, pairing.new)}
    before, after = (
        [f.listing for f in fs] for fs in (pairing.old_profiles, pairing.new.functions)
    )
    edits = SourceEdits(before, after, len(releases) == 1)
    olds = [
        old._replace(function=edits.applied(old.function, any(old.profile.blocks)))
        for old in sorted(pairing.old_profiles.values(), key=lambda old: -max(old.profile.blocks))
    ]
    # Of the copies of an inline function that differ, the first is projected for all.
    copies = grouped(pairing.new.functions, lambda new: (new.key.name, _source(new)))
    firsts, decisions = [first for first, *_ in copies.values()], DecisionCounts(olds)
    projected = _projected(olds, firsts, edits, decisions)

    new_names = {_source(new): new.key.name for new in pairing.new.functions}
    sources = {old.function.key.name: _source(old.function) for old in olds}
    names = {old: new_names[s] for old, s in sources.items() if s in new_names} | pairing.new_names
    by_source = grouped(olds, lambda old: _source(old.function))
    results: CarriedFunctions = {}
    for new, profile in projected.items():
        old = pairing.original_profiles.get(new)
        if old and _is_the_same(old, new, profile):
            kept = ProfiledFunction(new, old.record.renamed(names), old.profile)
            results[new] = Outcome.KEPT, kept
            continue
        originals = by_source[_source(new)]
        guessed = edits.new_blocks(new) if any(profile.blocks) else frozenset()
        borrow = DecisionCounts(originals).before(decisions)
        result = with_record(Edit(new), profile, guessed, borrow, names)
        is_renamed = originals and all(o.function.key.symbol != new.key.symbol for o in originals)
        results[new] = Outcome.RENAMED if is_renamed else Outcome.PROJECTED, result

    predict = on_demand(predictor, (new for new in firsts if new not in results))
    context = CarryContext(decisions, DecisionCounts([]), hot, names, predict)
    _predict_untraced(firsts, results, context)
    for first, *others in copies.values():
        for new in others if first in results else ():
            outcome, twin = results[first]
            edit = Edit(new, twin, align(first, new) if any(twin.profile.blocks) else {})
            entries = EntryCount(twin.profile.blocks[0])
            results[new] = outcome, carry_function(edit, entries, context)
    return results


def _source(function: Instrumented) -> object:
    return source_of(function.listing.definitions[0])


def _projected(
    olds: Sequence[ProfiledFunction],
    news: Sequence[Instrumented],
    edits: SourceEdits,
    decisions: DecisionCounts,
) -> dict[Instrumented, Profile]:
    reference: Module = {}
    profiles = {}
    for name, old in zip(_unique_names(old.function for old in olds), olds, strict=True):
        function = old.function.outline(name)
        if any(old.profile.blocks):
            function = edits.comparable(old.function).detailed(name)
            function = _with_inlined_calls(function) if news[0].view.is_unoptimized else function
        reference[name] = function
        profiles[name] = Profile(reference[name], old.profile.blocks, old.profile.edges)
    wanted = names_that_ran(reference, profiles)
    named = dict(zip(_unique_names(news), news, strict=True))
    target = {
        name: _hinted(edits.comparable(new), name, decisions)
        if new.listing.definitions[0][0] in wanted
        else new.outline(name)
        for name, new in named.items()
    }
    return {named[name]: p for name, p in by_locations(reference, profiles, target).items()}


def _hinted(new: Instrumented, name: str, decisions: DecisionCounts) -> Function:
    """With how the same source text went, which tells of a branch that used to be a `select`."""
    found = (decisions.probabilities(branch_decision(new, block)) for block in range(len(new)))
    hints = [[each[str(i)] for i in range(len(each))] for each in found]
    return copy.replace(new.detailed(name), probabilities=hints)


def _with_inlined_calls(function: Function) -> Function:
    """Put back each call that was inlined, in the first block that has code of its callee.

    The target still makes those calls, and in C++ they may be all that a loop has of its own:

        while (first != last) *out++ = *first++;    // four calls, if these are iterators
    """
    origins, seen = [list(body) for body in function.origins], set()
    for block in find_loops(function).order:
        for operation, origin in function.origins[block]:
            while operation != "br" and (call := origin.call) and call not in seen:
                seen.add(origin := call)
                origins[block].insert(0, ("@inlined", call))
    return copy.replace(function, origins=origins)


def _unique_names(functions: Iterable[Instrumented]) -> list[str]:
    """Calls go to the first function of a name."""
    seen, names = Counter[str](), []
    for name in (function.key.name for function in functions):
        names.append(f"{name} {seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names


def _is_the_same(old: ProfiledFunction, new: Instrumented, projected: Profile) -> bool:
    return (
        old.function.shape == new.shape
        and old.function.has_code_of(new)
        and math.isclose(old.profile.blocks[0], projected.blocks[0], rel_tol=SAME_ENTRIES)
    )


def _predict_untraced(
    functions: Sequence[Instrumented], results: CarriedFunctions, context: CarryContext
) -> None:
    """Add those that are called, but are new, were optimized away or did not seem to run."""
    measured, guessed = Counter[str](), Counter[str]()
    for new in callers_first(functions, {}):
        calls, result = measured[new.key.name], results[new][1] if new in results else None
        entries = EntryCount(calls or min(guessed[new.key.name], context.hot), guessed=not calls)
        if (calls and result and not any(result.profile.blocks)) or (entries.calls and not result):
            result = carry_function(Edit(new), entries, context)
            results[new] = Outcome.PREDICTED, result
        if result and any(result.profile.blocks):
            measured.update(result.calls({}))
            guessed.update(result.calls({}, guessed=True))
