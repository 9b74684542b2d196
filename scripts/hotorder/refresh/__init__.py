"""Refreshing a `-fprofile-generate` profile, so that `-fprofile-use` accepts it for edited sources.

Such a profile has a *record* for each function: a name, a hash of the CFG, the counters, and the
value profiles. An edit that changes the CFG changes the hash and moves the counters, and clang then
discards the record. This package writes the records that the new build expects, without a run:

1. Compile both builds as far as `pgo-instr-gen`, to see each function's CFG and counters.
2. Pair each old function with its record, and each new function with its *original*, the old
   function that it is a version of. The old counters give the count of every old block and edge.
3. Align the blocks of each edited function with those of its original. Look for the blocks that
   are left over in other functions, from which they may have been inlined or extracted.
4. Going from callers to callees, *carry* the counts over: state the entry count, the old counts of
   matched blocks and a probability for each branch as soft constraints, and solve for the flow.
5. Keep *guessed* counts, which no old count confirms, from displacing measured ones as the hottest.

    driver           runs the steps, and assembles the new profile and the report
    checks           inputs and results that are refused
    builds           step 1
    pairing          step 2, with `match.edited_functions`
    counts           step 2: from a record's counters to block and edge counts
    moves            step 3, with `match.alignment`: code that moved between functions
    carry_program    steps 3 and 4 for the whole program
    entry_counts     step 4: how often each new function is entered
    carry_function   step 4: the block and edge counts of one function
    matched_counts   step 4: the old counts of its matched blocks and their edges
    decisions        step 4: how each branch of the source went, wherever its copies were
    records          step 4: from block counts back to counters and value profiles
    guesses          step 5 within a function
    summary          step 5 for the whole profile, and the figures of the report
    report           what the user is told

`llvm.instrumented` describes the functions that all of these work on. docs/refresh.md is the guide.
"""
