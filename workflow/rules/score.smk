HEURISTICS = SETTINGS.heuristics_by_part


rule score:
    """Hold each heuristic's estimates for one program against the true counts."""
    input:
        builds=builds_of(),
        counts=WORK / "counts/{part}/{program}",
        estimates=lambda wildcards: expand(
            f"{ESTIMATES}.npz", **wildcards, heuristic=HEURISTICS[wildcards.part]
        ),
        llm=lambda wildcards: expand(
            rules.llm.output.estimates,
            suite=asked(wildcards) if wildcards.part == "levels" else [],
        ),
    output:
        rows=RESULTS / "rows/{part}/{program}.parquet",
        sums=RESULTS / "work/sums/{part}/{program}.csv",
    log:
        LOGS / "score/{part}/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("score"),
        heuristics=lambda wildcards: HEURISTICS[wildcards.part],
    script:
        "../scripts/score.py"


rule summarize:
    """Pool all programs into the summary files, from which the tables are made."""
    input:
        rules.some_program.output,
        counts=for_programs(WORK / "counts/levels/{program}"),
        pass_counts=for_programs(rules.profile_passes.output.counts),
        own_counts=for_programs(rules.profile_pipelines.output.counts if SETTINGS.pipelines else []),
        sums=for_programs([RESULTS / f"work/sums/{part}/{{program}}.csv" for part in HEURISTICS]),
        sizes=for_programs(rules.baseline.output.sizes),
        timings=for_programs(
            [WORK / f"estimates/levels/{name}/{{program}}.csv" for name in HEURISTICS["levels"]]
        ),
        published_programs=PUBLISHED["published_programs"],
    output:
        accuracy=RESULTS / "accuracy.csv",
        timing=RESULTS / "timing.csv",
        programs=RESULTS / "programs.csv",
        passes=RESULTS / "passes.csv",
        sizes=RESULTS / "sizes.csv",
        sums=RESULTS / "sums.csv",
    log:
        LOGS / "summarize.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("summarize"),
        families=lambda wildcards: SETTINGS.families(wildcards.suite),
        passes=list(SETTINGS.passes),
    script:
        "../scripts/summarize.py"
