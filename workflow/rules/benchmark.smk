rule scaling:
    input:
        LEARNED_MODEL,
    output:
        csv="results/benchmark/scaling.csv",
        markdown="results/benchmark/scaling.md",
        latex="results/benchmark/scaling.tex",
    log:
        "results/benchmark/scaling.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        stage=stage(
            "stages.benchmark:scaling", "hotorder.cli.main", *(m.module for m in METHODS.values())
        ),
        model_stamp=MODEL_STAMP,
    script:
        STAGE


use rule differences as ratios with:
    input:
        timing=rules.summarize.output.timing,
        published=ROOT / "config/published/programs.csv",
    output:
        **table_files("ratios", "Speed"),
    log:
        LOGS / "tables/ratios.log",
    params:
        stage=stage("report.ratios:table"),
