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
passes: [] # of config/passes.yaml, or any other that `opt` has

# Levels of your own, each a pipeline for `opt` or a line of clang's flags (docs/runs.md), as in
# `{small: -Os, unrolled: "default<O1>,loop-unroll"}`.
pipelines:

# A name for this run, whose results then go to results/<suite>/runs/<name>/ (docs/runs.md).
run:

# The two runs that `snakemake compare` compares, the baseline first.
compare: []

# A model of your own for the `learned` predictor, such as the results/<suite>/model.ubj that
# `snakemake train_model` writes (docs/prediction.md). Left empty, it is the shipped one.
learned_model:

# Pairs of releases of your own for the studies of docs/stale-studies.md, in the form of
# config/releases.yaml, which is the default. Their drivers lie in releases/ beside the file.
releases:

# The llvm-config of a later LLVM, to which those studies then carry profiles too.
newer_llvm:

# The llvm-bolt of the study of timer samples (docs/perf.md). By default the one on PATH.
bolt:

# The language model of RQ3 and RQ4 (docs/llm.md). Set `endpoint` and `model`, or else `recorded`.
# With neither, nothing is contacted and those two tables say so.
llm:
  endpoint: # an OpenAI-compatible base URL; its key is read from the variable HOTORDER_LLM_KEY
  model: # as the endpoint names it
  recorded: # a folder of the authors' GPT-4o answers, which `snakemake fetch_recorded` downloads
  recorded_release: # where that downloads from, if a mirror; see config/recorded-release.yaml
  levels: [O0, O1, O2, O3] # each is a target and a reference; O3-full may be added as a target
  cache: resources/llm-cache # the replies that you paid for
  # What one run may spend. It stops there, and the next run goes on from the cache.
  max_requests: 10000
  max_tokens: 1000000 # of prompts and replies together
  # The limits of one request. Their sum must fit the model's context.
  prompt_tokens: 100000 # a longer prompt is not sent
  reply_tokens: 16384 # as in the thesis
  concurrency: 4
  retries: 5 # after a rate limit, a server error, a time-out or an aborted reply
  seconds: 600 # to wait for one reply

# The programs of `snakemake generated` (docs/generated.md).
generated:
  first_seed: 0
  count: 2000
  shrink: 3 # how many of the worst failures of `project`, and of `refresh`, to shrink

# Among how many jobs a program's inputs are dealt out, and among half as many its single passes, so
# that more cores help with a slow program. Left empty, it is 7 on cBench and 1 otherwise.
shares:

# What one run of a program may use. A run past a limit is listed in programs.csv and left out.
limits:
  seconds: 300 # of CPU time; a run that sleeps is stopped after ten times as long
  megabytes: 1900 # of memory, and for any one file that it writes
