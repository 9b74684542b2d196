NOTEBOOKS = ["results", "one_function"]


rule claims:
    input:
        rules.summarize.output,
        published=PUBLISHED,
    output:
        **table_files("claims", "Claims"),
    log:
        LOGS / "tables/claims.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("report.claims:table"),
        model=lambda wildcards: MODELS.get(wildcards.suite, ""),
        replayed=lambda wildcards: wildcards.suite in MODELS and bool(RECORDED),
    script:
        STAGE


rule differences:
    input:
        rules.summarize.output.totals,
        published=PUBLISHED,
    output:
        **table_files("differences", "Claims"),
    log:
        LOGS / "tables/differences.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("report.differences:table"),
    script:
        STAGE


rule run_notebook:
    input:
        rules.summarize.output,
        rules.claims.output,
        rules.differences.output,
        rules.per_pass.output,
        source=ROOT / "notebooks/{name}.ipynb",
    output:
        executed=RESULTS / "notebooks/{name}.ipynb",
    log:
        LOGS / "notebooks/{name}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        stage=lambda wildcards: stage(
            "stages.notebook:execute", *imported_by(ROOT / f"notebooks/{wildcards.name}.ipynb")
        ),
    script:
        STAGE
