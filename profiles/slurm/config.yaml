# Use with `--workflow-profile profiles/slurm`, so that it replaces the default. See docs/cluster.md.
executor: slurm
# In the queue at once. A job is one core, with the memory and time that its rule asks for.
jobs: 100
cores: 100
set-threads:
  release_times: 1 # locally it takes every core, to run alone
latency-wait: 60 # for a shared file system to show what a job wrote
# As in the default profile.
rerun-incomplete: true
nolock: true
scheduler: greedy
