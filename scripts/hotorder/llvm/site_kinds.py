"""The kinds of site: an instruction of which a profile holds more than how often it ran."""

SELECT = -1
"""It has a counter of how often a `select` took its first value."""
CALL_TARGETS, VTABLES = 0, 2
"""LLVM's numbers for two value profiles: the targets of an indirect call, and its vtables."""
