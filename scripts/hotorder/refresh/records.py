"""From the block counts of an edited or new function to the record that clang reads.

A *record* is a function's entry in a `-fprofile-generate` profile. Most of its counters are block
counts, which `carry_function` has solved for. That leaves its *sites*: each `select`, which counts
how often its condition was true, and each value profile, which counts the targets of an indirect
call or the sizes of a `memcpy`. A site gets probabilities times the new count of its block. They
are those of the old site that it matches, or else those of any old site with the same source text.
"""

from collections import defaultdict
from collections.abc import Mapping

from hotorder.core.profile import Profile
from hotorder.formats.profdata import Record
from hotorder.llvm.instrumented import Instrumented, ValueSite
from hotorder.llvm.site_kinds import CALL_TARGETS, SELECT
from hotorder.match.alignment import Alignment
from hotorder.match.edited_functions import grouped
from hotorder.refresh.counts import ProfiledFunction, edge_record
from hotorder.refresh.decisions import Borrow, site_decision
from hotorder.refresh.moves import Edit


def with_record(
    edit: Edit, profile: Profile, guessed: frozenset[int], borrow: Borrow, names: Mapping[str, str]
) -> ProfiledFunction:
    """`edit.new` with its record, whose call targets `names` maps from old names to new ones.

    `guessed` has the blocks whose counts no old count confirms. Their counters are guessed too.
    """
    new, old = edit.new, edit.old
    old_sites = _pair_sites(old.function, new, edit.alignment) if old else {}
    counters = {number: round(profile.blocks[block]) for number, block in new.counters.items()}
    guesses = {number for number, block in new.counters.items() if block in guessed}
    values: dict[int, dict[int, dict[str, int]]] = defaultdict(dict)
    for site in new.sites:
        if old and site in old_sites and (runs := old.profile.blocks[old_sites[site].block]):
            fractions = {value: n / runs for value, n in old.value_counts(old_sites[site]).items()}
        else:
            fractions = borrow(site_decision(new, site))
        # A site's values may add up to less than the count of its block, but not to more.
        runs, total = profile.blocks[site.block], max(sum(fractions.values()), 1)
        counts = {value: round(runs * fraction / total) for value, fraction in fractions.items()}
        if site.kind == SELECT:
            # Outcomes are numbered as a branch's successors are, so "0" is true. It is absent only
            # if the old run says nothing of this `select`, which is then an even guess.
            counters[site.number] = counts.get("0", round(runs / 2))
            if not counts or site.block in guessed:
                guesses.add(site.number)
        else:
            values[site.kind][site.number] = {value: n for value, n in counts.items() if n}
    ordered = {kind: [sites[n] for n in sorted(sites)] for kind, sites in values.items()}
    if new.view.has_probes:  # the front end also numbers statements for which it emits no code
        record = Record([counters.get(number, 0) for number in range(new.size)], ordered)
    else:
        record = edge_record(profile, ordered)
        guesses = {n for n, (_, v) in enumerate([(0, 0), *new.edges]) if v in guessed}
    return ProfiledFunction(new, record.renamed(names), profile, guessed, frozenset(guesses))


def _pair_sites(
    old: Instrumented, new: Instrumented, alignment: Alignment
) -> dict[ValueSite, ValueSite]:
    """The old site for each new one that has one.

    The sites of two matched blocks pair up in order, if both blocks have equally many of a kind.
    So do the indirect calls that are then left over in the two functions, wherever they are. That
    is a weak match, but no predictor could supply their targets.
    """
    before, after = (grouped(f.sites, lambda site: (site.block, site.kind)) for f in (old, new))
    pairs = dict[ValueSite, ValueSite]()
    for (block, kind), sites in after.items():
        old_sites = before[alignment[block].old_block, kind] if block in alignment else []
        if len(old_sites) == len(sites):
            pairs.update(zip(sites, old_sites, strict=True))
    taken = set(pairs.values())
    new_left = [site for site in new.sites if site.kind == CALL_TARGETS and site not in pairs]
    old_left = [site for site in old.sites if site.kind == CALL_TARGETS and site not in taken]
    if len(new_left) == len(old_left):
        pairs.update(zip(new_left, old_left, strict=True))
    return pairs
