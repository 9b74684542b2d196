rule llm:
    """Ask a language model. It is one job, so that the caps are the run's and twins share replies."""
    input:
        builds=lambda wildcards: [
            BUILDS.format(
                suite=wildcards.suite,
                part="levels",
                program=SETTINGS.twin(wildcards.suite, program),
            )
            for program in SETTINGS.programs(wildcards.suite)
        ],
        counts=for_programs(WORK / "counts/levels/{program}"),
    output:
        # The cache is no output: Snakemake deletes those.
        estimates=directory(RESULTS / "work/llm"),
        answers=RESULTS / "llm_answers.csv",
    log:
        LOGS / "llm.log",
    conda:
        ENVIRONMENT
    resources:
        runtime=1440,
    params:
        code=code_of("llm"),
        llm=config["llm"],
        recordings=lambda wildcards: RECORDED and recorded.digest(RECORDED),
    script:
        "../scripts/llm.py"
