HEURISTICS = {"levels": SETTINGS.predictors + SETTINGS.projectors, "passes": SETTINGS.projectors}


rule score:
    input:
        builds=builds_of(),
        counts=WORK / "counts/{part}/{program}",
        estimates=lambda wildcards: expand(
            rules.estimate.output.estimates, **wildcards, heuristic=HEURISTICS[wildcards.part]
        ),
        llm=lambda wildcards: (
            expand(rules.llm.output.estimates, **wildcards)
            if wildcards.suite in MODELS and wildcards.part == "levels"
            else []
        ),
    output:
        rows=RESULTS / "rows/{part}/{program}.parquet",
        sums=WORK / "sums/{part}/{program}.csv",
    log:
        LOGS / "score/{part}/{program}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        stage=stage("stages.score:score"),
    script:
        STAGE


rule summarize:
    input:
        rules.some_program.output,
        counts=for_programs(WORK / "counts/levels/{program}"),
        pass_counts=for_programs(WORK / "counts/passes/{program}"),
        sums=for_programs([WORK / f"sums/{part}/{{program}}.csv" for part in HEURISTICS]),
        sizes=for_programs(WORK / "sizes/{program}.csv"),
        timings=lambda wildcards: expand(
            rules.estimate.output.timing,
            suite=wildcards.suite,
            part="levels",
            heuristic=SETTINGS.predictors + SETTINGS.projectors,
            program=SETTINGS.programs(wildcards.suite),
        ),
        published=ROOT / "config/published/programs.csv",
    output:
        accuracy=RESULTS / "accuracy.csv",
        timing=RESULTS / "timing.csv",
        programs=RESULTS / "programs.csv",
        size=RESULTS / "sizes.csv",
        totals=RESULTS / "sums.csv",
    log:
        LOGS / "summarize.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("stages.summarize:summarize"),
        families=lambda wildcards: SETTINGS.families(wildcards.suite),
    script:
        STAGE
