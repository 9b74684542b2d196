"""The projector `provenance`, which carries a profile between builds by debug locations.

The *reference* is the build whose profile we have, and the *target* is another build of the same
sources, most often a more optimized one. The method rests on one fact: however the optimizer copies
a source instruction, its copies together run as often as it did, or less where it became dead.
docs/provenance.md has a worked example. These are the steps, each with its modules.

1. Refuse builds whose locations cannot be compared, and copy the counts of unchanged functions.
     checks, unchanged
2. Find the copies of each source instruction in both builds.
     locations           names for source locations and inline contexts, the same in both builds
     copies              the blocks of one function that hold each source instruction
     loop_nest           which loops are rotated, unrolled or vectorized, and by what factor
3. Decide which of the reference's runs of a source function belong to each copy of it.
     runs                the reference's runs, grouped by calling context and inline context
     inlining            their division among inlined bodies, clones and the function itself
     counts              the result, as the constraints read it
4. State weighted soft constraints on the block and edge counts of each function of the target.
     count_constraints   an instruction's copies add up to its count, but see `exemptions`
     loop_constraints    vector, unrolled and remainder loops divide the `trip_distribution`
     branch_constraints  a branch goes as its original did; uses `successors`, `guards`, `guesses`
     unswitching         relaxes constraints on code that only one version of a loop has
     weights             how much each kind of constraint counts
5. Find the conserved flow that violates the constraints least, by a linear program.
     solver
6. Correct each function's entry count by the calls that its callers now make.
     entries

Two kinds of context occur, and are always named in full or by their first word. An *inline context*
(`inline`) is static: the chain of calls through which the compiler inlined some code. A *calling
context* (`calling`) is dynamic: the chain of calls by which the profiler saw a function reached.
"""

from dataclasses import replace

from hotorder.core.cfg import Function, Module
from hotorder.core.profile import Profile, Profiles
from hotorder.core.sharing import once
from hotorder.match import histogram
from hotorder.match.functions import counterparts
from hotorder.project.provenance.checks import require_line_tables, require_same_sources
from hotorder.project.provenance.entries import agreeing_with_calls
from hotorder.project.provenance.guesses import never_ran
from hotorder.project.provenance.solver import Solver
from hotorder.project.provenance.unchanged import unchanged
from hotorder.project.template import repaired


def project(reference: Module, profiles: Profiles, target: Module) -> Profiles:
    """A profile for each function of the target of which the reference has a trace."""
    ran, pairs = _that_ran(reference, profiles, counterparts(reference, target))
    require_line_tables(pairs, profiles, target)
    require_same_sources(pairs, ran, target)
    return by_locations(reference, profiles, target)


def by_locations(reference: Module, profiles: Profiles, target: Module) -> Profiles:
    """The same for a caller that vouches for the locations, as `refresh` does after an edit."""
    originals = counterparts(reference, target)
    ran, pairs = _that_ran(reference, profiles, originals)
    projected = {}
    for name in unchanged(pairs, ran, target):
        old = profiles[pairs[name].name]
        projected[name] = Profile(target[name], old.blocks, old.edges)
        del ran[pairs[name].name]
    changed = [function for name, function in target.items() if name not in projected]
    solver = Solver(reference, ran.values(), profiles, target, changed)
    projected |= {name: solver.solve(name) for name in solver.functions}
    for name in [name for name in originals if name not in projected]:
        if name in pairs:
            projected[name] = _by_histogram(pairs[name], profiles[pairs[name].name], target[name])
        else:
            projected[name] = once(never_ran, target[name])
    return agreeing_with_calls(reference, profiles, target, projected, solver)


def _that_ran(reference: Module, profiles: Profiles, originals: Module) -> tuple[Module, Module]:
    """The reference's functions that ran: all, and those among `originals`."""
    ran = {name: function for name, function in reference.items() if any(profiles[name].blocks)}
    return ran, {name: old for name, old in originals.items() if old.name in ran}


def _by_histogram(original: Function, profile: Profile, function: Function) -> Profile:
    """Where locations do not tell blocks apart, match them by their opcodes, as Histogram does."""
    old, new = (
        replace(f, opcodes=[[operation for operation, _ in body] for body in f.origins])
        for f in (original, function)
    )
    return replace(repaired(profile, histogram.match(old, new), new), graph=function)
