rule measure_scaling:
    """Time each command on small and large inputs. It takes every core, to run alone."""
    input:
        model=SETTINGS.model,
    output:
        rows="results/benchmark/work/scaling.parquet",
    log:
        "results/benchmark/measure_scaling.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    params:
        code=code_of("measure_scaling", *METHODS),
        model=MODEL_STAMP,
        commands=code_digest(PACKAGE / "cli/main.py"),
    script:
        "../scripts/measure_scaling.py"


rule scaling:
    input:
        rows=rules.measure_scaling.output.rows,
    output:
        csv="results/benchmark/scaling.csv",
        markdown="results/benchmark/scaling.md",
        latex="results/benchmark/scaling.tex",
    log:
        "results/benchmark/scaling.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("scaling"),
    script:
        "../scripts/scaling.py"


rule ratios:
    input:
        **PUBLISHED,
        timing=SUMMARY["timing"],
    output:
        **table_files("ratios", "Speed"),
    log:
        LOGS / "tables/ratios.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("ratios"),
    script:
        "../scripts/ratios.py"
