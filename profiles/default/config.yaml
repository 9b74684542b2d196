cores: all
# A killed run goes on where it stopped. The workflow holds a lock of its own, which dies with it.
rerun-incomplete: true
nolock: true
# Jobs are batched by program, so there is nothing for a solver to gain.
scheduler: greedy
# A progress bar. `--verbose`, and the log under .snakemake/log, have every job.
logger: [hotorder]
# What a job needs unless its rule says more. `--resources mem_mb=N` then bounds the memory in use.
default-resources:
  mem_mb: 2000
  runtime: 60 # minutes
  disk_mb: 1000 # Snakemake's own default fills the output of `--report` with warnings
report-stylesheet: report.css
