# Use with `--workflow-profile profiles/slurm`, so that it replaces the default. See docs/cluster.md.
executor: slurm
jobs: 100 # in the queue at once; each rule asks for its own memory and time
latency-wait: 60 # for a shared file system to show what a job wrote
# As in the default profile.
rerun-incomplete: true
nolock: true
scheduler: greedy
