# Override a key with `--config KEY=VALUE`, or several with `--configfile FILE`.

# `open`, `cbench`, `tiny`, or the path of your own manifest (docs/suites.md).
# Left empty, it is `cbench` where a copy is present and `open` otherwise.
suite:

# Your copy of cBench, which is only read. Left empty, it is resources/cBench, where
# `snakemake fetch_cbench` puts one.
cbench:

# The list of archives for `fetch_cbench`, if you use a mirror. See config/cbench-release.yaml.
cbench_release:

# Selections by name, as in `--config 'programs=[lz4, lua]'`. An empty list selects all.
programs: []
heuristics: []
passes: []

# What one run of a program may use. A run past a limit is listed in programs.csv and left out.
limits:
  seconds: 300 # of CPU time; a run that sleeps is stopped after ten times as long
  megabytes: 1900 # of memory, and for any one file that it writes
