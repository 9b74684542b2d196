QUESTIONS = ["rq1", "rq2", "rq3", "rq4", "rq5", "rq6", "rq7"]


rule table:
    input:
        rules.summarize.output,
        lambda wildcards: expand(rules.llm.output.answers, suite=MODELS.keys() & {wildcards.suite}),
        published=PUBLISHED,
    output:
        **table_files("{question}", "The thesis's questions"),
    log:
        LOGS / "tables/{question}.log",
    wildcard_constraints:
        question="rq[1-7]",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("report.questions:table"),
        model=lambda wildcards: MODELS.get(wildcards.suite, ""),
    script:
        STAGE


rule per_pass:
    input:
        accuracy=rules.summarize.output.accuracy,
        published=PUBLISHED,
    output:
        **figure_files("per_pass", "The thesis's questions"),
    log:
        LOGS / "figures/per_pass.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("report.per_pass:figure"),
    script:
        STAGE
