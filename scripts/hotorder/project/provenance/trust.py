"""What it costs to miss each kind of claim by one run. Chosen on the `open` suite.

Only the order of magnitude matters: a sum overrules a model of trips, and that a ratio.
"""

SUMS = {"call": 8, "store": 4, "branch": 3, "value": 1, "copy": 1, "jump": 0.05}
"""The optimizer may not move, merge or skip a call at will, but it may a computed value."""
CASE = 0.5
COLD = 0.5
"""That code inlined from a function that never ran does not run."""
VANISHED = 0.001

# Factors on the sums
SHARED = 0.5
THREADED = 0.3
UNROLLED = 0.05
LEAN = 0.8
"""Threading lets control skip a branch, so its sum is low in the more optimized build."""

# Loops
ENTERED = 0.5
TRIPS = 0.2
ENTRIES = 0.1
MEAN_TRIPS = 0.02

# Branch ratios
CARRIED = 3
PAIRED = 0.2
POOLED = 0.005
GUESS = 0.0002
