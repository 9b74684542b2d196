"""From a profile of one build to the profile that another needs, without a run.

A profile has a *record* for each function: a name, a hash of the CFG, the counters, and the value
profiles. An edit, another flag or another clang changes the hash and moves the counters, and clang
then discards the record. This package writes the records that the new build expects:

1. Compile each build as far as the *view* on which its kind of profile counts (`llvm.views`).
2. Make a *snapshot* of the input: each old function with its record, which gives the count of every
   old block and edge. Pair each new function with its *original*, its version in the old build.
3. If the builds inline alike, align the blocks of each edited function with its original's. Look
   for the blocks that are left over in other functions, from which they may have been inlined or
   extracted. Going from callers to callees, *carry* the counts over: state the entry count, the old
   counts of matched blocks and a probability for each branch as soft constraints, and solve.
4. Otherwise project the counts by their source locations.
5. Keep *guessed* counts, which no old count confirms, from displacing measured ones as the hottest.

    driver           runs the steps, and assembles the new profile and the report
    bolt_driver      does so for BOLT, whose new build is a binary, with `to_bolt`
    checks           inputs and results that are refused
    builds, cache    step 1
    inputs, magic    step 2: from each kind of profile to a `snapshot`, which `snapshot_file` stores
    from_lines       step 2 for GCC's profiles
    from_samples     step 2 for sample profiles
    from_perf        step 2 for timer samples, once `recordings` has counts on the machine code
    from_prediction  step 2 with no profile at all
    from_module      step 2 for our own
    pairing          step 2, with `match.edited_functions`
    counts           step 2: from a record's counters to block and edge counts
    moves            step 3, with `match.alignment`: code that moved between functions
    carry_program    step 3 for the whole program
    entry_counts     step 3: how often each new function is entered
    carry_function   step 3: the block and edge counts of one function
    matched_counts   step 3: the old counts of its matched blocks and their edges
    projection       step 4, with `match.edited_lines` and `project.provenance`
    decisions        steps 3 and 4: how each branch of the source went, wherever its copies were
    predictions      steps 3 and 4: the static predictor, for branches that no old count tells
    records          steps 3 and 4: from block counts back to counters and value profiles
    guesses          step 5 within a function
    summary          step 5 for the whole profile, and the figures of the report
    outputs          counts by source line, for sample profiles, lcov and `hot_lines`
    report           what the user is told

`llvm.instrumented` describes the functions that all of these work on. docs/refresh.md is the guide.
"""
