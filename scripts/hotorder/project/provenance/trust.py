"""What it costs to miss each kind of claim by one run.

They were chosen on the `open` suite and on generated programs. Only the order of magnitude
matters: a sum overrules a model of trips, and that a ratio.
"""

ENTRY = 1000
SUMS = {"call": 8, "store": 4, "branch": 2, "value": 1, "copy": 1, "jump": 0.05}
"""The optimizer may not move, merge or skip a call at will, but it may a computed value."""
CASE = 0.5
COLD = 0.5
"""That code inlined at a call that never ran does not run."""
VANISHED = 0.001

# Factors on the sums
SHARED = 0.5
THREADED = 0.3
UNROLLED = 0.05

SKIPPED = {"branch": 0.9, "value": 0.99, "store": 0.5}
"""By how much less it costs if a sum is lower in the more optimized build. Jump threading lets
control skip a branch, and a value or a store may be dead on some paths."""
SUNK = 0.99
"""The same for a store right after a loop, which LICM may have sunk from it."""

# Loops
ENTERED = 0.05
TRIPS = 0.2
ENTRIES = 0.1
RECORDED = 10
"""The factor on `ENTRIES` where trip counts were recorded, and not modelled."""
MEAN_TRIPS = 0.02

# Branch ratios
VERSION = 100
"""The choice between the versions of an unswitched loop, for each run of the hottest block."""
UNWINDING = 4
CARRIED = 3
PAIRED = 0.5
PEELED = 0.3
POOLED = 0.03
DOUBTED = 0.02
"""Where the two branches compare different things, as after two tests were merged."""
GUESS = 0.0002
