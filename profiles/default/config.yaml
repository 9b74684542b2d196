cores: all
# A killed run goes on where it stopped. The workflow holds a lock of its own, which dies with it.
rerun-incomplete: true
nolock: true
# Jobs are batched by program, so there is nothing for a solver to gain.
scheduler: greedy
