# Each notebook, and the folder that it reads.
NOTEBOOKS = {"results": RESULTS, "one_function": SHARED}


rule claims:
    """Judge each claim of the thesis by this run."""
    input:
        **SUMMARY,
        **PUBLISHED,
        rows=for_programs([RESULTS / f"rows/{part}/{{program}}.parquet" for part in HEURISTICS]),
    output:
        **table_files("claims", "Claims"),
    log:
        LOGS / "tables/claims.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("claims"),
        model=lambda wildcards: LANGUAGE_MODELS.get(wildcards.suite, ""),
        replayed=lambda wildcards: bool(asked(wildcards) and RECORDED),
    script:
        "../scripts/claims.py"


rule differences:
    """Each heuristic's lead over the thesis's best, with its interval."""
    input:
        **PUBLISHED,
        sums=SUMMARY["sums"],
    output:
        **table_files("differences", "Claims"),
    log:
        LOGS / "tables/differences.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("differences"),
    script:
        "../scripts/differences.py"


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
    params:
        code=code_of("run_notebook"),
        imports=lambda wildcards: code_digest(ROOT / f"notebooks/{wildcards.name}.ipynb"),
        results=lambda wildcards: str(NOTEBOOKS[wildcards.name]).format(**wildcards),
    script:
        "../scripts/run_notebook.py"
