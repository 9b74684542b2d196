"""Which function or block of one build is which of another, for projection and refresh alike."""

type Matching = dict[int, int]
"""From blocks of the reference to blocks of the target. One-to-one, but for `hash-artifact`."""
