QUESTIONS = ["rq1", "rq2", "rq3", "rq4", "rq5", "rq6", "rq7"]
SUMMARY = dict(rules.summarize.output.items())


rule table:
    """The table of one of the thesis's research questions."""
    input:
        unpack(
            lambda wildcards: {
                "llm_answers": rules.llm.output.answers.format(suite=suite)
                for suite in asked(wildcards)
            }
        ),
        **SUMMARY,
        **PUBLISHED,
    output:
        **table_files("{question}", "The thesis's questions"),
    log:
        LOGS / "tables/{question}.log",
    wildcard_constraints:
        question="rq[1-7]",
    conda:
        ENVIRONMENT
    params:
        code=code_of("table"),
        model=lambda wildcards: LANGUAGE_MODELS.get(wildcards.suite, ""),
    script:
        "../scripts/table.py"


rule per_pass:
    """The thesis's Figure 5.1."""
    input:
        **SUMMARY,
        **PUBLISHED,
    output:
        **figure_files("per_pass", "The thesis's questions"),
    log:
        LOGS / "figures/per_pass.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("per_pass"),
    script:
        "../scripts/per_pass.py"
