"""The weight of each kind of soft constraint: what it costs to miss it by one run.

Projection states many linear constraints on the counts of the target, the build that needs a
profile, from the counts of the reference, the build that has one. Some are false, because a pass
moved or deleted code, and the solver satisfies the heavier side of each conflict.

The weights were chosen on the `open` suite and on generated programs. Only the order of magnitude
matters: a count overrules a model of a loop's trips, and that a ratio pooled over several branches.
(A *trip* is one run of a loop's body.)
"""

# Count constraints: the copies of a source instruction together run as often as it did.
ENTRY = 1000
"""The entry count of a function. It outweighs all that may go wrong within the body."""
COUNT = {"call": 8, "store": 4, "branch": 2, "value": 1, "copy": 1, "jump": 0.05}
"""By kind of instruction. The optimizer may not move, merge or skip a call at will, but it may a
computed value or a memcpy (`copy`). It adds and removes unconditional jumps all the time."""
CASE = 0.5
"""A case of a switch runs as often as the test for its constant succeeded."""
COLD = 0.5
"""Code that was inlined at a call that never ran does not run."""
VANISHED = 0.001
"""A block does not run if a more optimized reference has no trace of its code."""

# Factors on `COUNT`, for counts that are less certain.
FRACTIONAL = 0.5
"""The profile does not tell the function's callers apart, so an inlined copy got its call's
fraction of all runs. That is only right if the function behaves alike for all callers."""
THREADED = 0.3
"""The builds have different numbers of copies of a branch or jump, as after jump threading."""
UNROLLED = 0.05
"""The instruction is a value in an unrolled or vector loop, where copies fold into each other."""

# Discounts: by what part it costs less if a count is lower in the more optimized build.
SKIPPED = {"branch": 0.9, "value": 0.99, "store": 0.5}
"""Jump threading lets control skip a branch, and a value or a store may be dead on some paths."""
SUNK = 0.99
"""For a store right after a loop. LICM may have sunk it from the loop, so that it runs once."""

# Loop constraints: how vector, unrolled and remainder loops divide the trips of a source loop.
LOOP_TRIPS = 0.2
"""How many trips each of them makes."""
LOOP_ENTRIES = 0.1
"""How often each is entered."""
RECORDED = 10
"""The factor on `LOOP_ENTRIES` where trip counts were recorded, and not modelled."""
TRIPS_NEED_ENTRIES = 0.05
"""A loop makes at most a few times the mean number of trips for each entry."""
MEAN_TRIPS = 0.02
"""Each of several copies of a loop makes the mean number of trips for each entry."""

# Branch constraints: a branch goes to its successors in a given ratio.
VERSION = 100
"""The branch that chooses between the copies of an unswitched loop. It decides where all the loop's
trips go, so this is multiplied by the count of the hottest block."""
UNWINDING = 4
"""How often an invoke returns and how often it unwinds."""
CARRIED = 3
"""The ratio is that of `!prof` weights in the target."""
PAIRED = 0.5
"""The ratio is that of the one branch of the reference that this branch corresponds to."""
PEELED = 0.3
"""The branch is a loop's exit test for one iteration, and the ratio comes from the trip counts."""
POOLED = 0.03
"""The ratio is the mean over all copies of the branch, each of which may have its own."""
DOUBTED = 0.02
"""The branch and its original compare different things, as after two tests were merged."""
HINTED = 0.01
"""The ratio is among the target's `probabilities`, by which a caller tells what else it knows."""
GUESS = 0.0002
"""Nothing was measured. This only settles what all other constraints leave open."""
