rule score_steps:
    """Score each step from the artifact's projectors to ours on one program."""
    input:
        builds=builds_of("levels"),
        counts=WORK / "counts/levels/{program}",
    output:
        rows=RESULTS / "rows/steps/{program}.parquet",
    log:
        LOGS / "score_steps/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("score_steps"),
        heuristics=SETTINGS.projectors,
    script:
        "../scripts/score_steps.py"


rule steps:
    """What each difference between the artifact's projectors and ours is worth."""
    input:
        **PUBLISHED,
        rows=for_programs(rules.score_steps.output.rows),
    output:
        **table_files("steps", "Claims"),
    log:
        LOGS / "tables/steps.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("steps"),
    script:
        "../scripts/steps.py"
