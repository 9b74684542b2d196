"""Machine code: its CFG, what its instructions cost, and how often timer samples say that they ran.

    cfg           blocks and edges from a disassembly, with `jump_tables`
    prior         how a branch is likely to go if no sample tells
    cost          how many samples one run of a block draws
    pointers      which functions have callers that no instruction names
    counts        the flow that best explains the samples
    listing       the source locations of its instructions, in the form that those of IR have
    copies        which blocks of the IR each block was compiled from

docs/perf.md is the guide.
"""
