# Use with `--workflow-profile profiles/slurm`, so that it replaces the default. See docs/cluster.md.
executor: slurm
# In the queue at once. A job is one core, with these resources unless its rule asks for more.
jobs: 100
cores: 100
default-resources:
  mem_mb: 2000
  runtime: 60 # minutes
set-threads:
  release_times: 1 # locally these take every core, to run alone
  perf_record: 1
  perf_times: 1
  perf_reading_report: 1
  predicted_times: 1
  measure_scaling: 1
latency-wait: 60 # for a shared file system to show what a job wrote
# As in the default profile.
rerun-incomplete: true
nolock: true
scheduler: greedy
logger: [hotorder]
