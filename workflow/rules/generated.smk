from itertools import batched

from hotorder.predict import DEFAULT_PREDICTOR
from hotorder.project import DEFAULT_PROJECTOR

GENERATED = {key: int(value) for key, value in config["generated"].items()}
SEEDS = range(GENERATED["first_seed"], GENERATED["first_seed"] + GENERATED["count"])
SEEDS_IN_A_JOB = 50
TESTED = PROJECTORS[DEFAULT_PROJECTOR].module, PREDICTORS[DEFAULT_PREDICTOR].module, FALLBACK.module


rule score_generated:
    input:
        LEARNED_MODEL,
    output:
        rows=r"results/generated/work/{first,\d+}-{last,\d+}.csv",
    log:
        r"results/generated/logs/{first,\d+}-{last,\d+}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=15,
    params:
        stage=stage("generated.study:score", *TESTED),
        model_stamp=MODEL_STAMP,
    script:
        STAGE


rule generated_report:
    input:
        batches=[
            f"results/generated/work/{batch[0]}-{batch[-1]}.csv"
            for batch in batched(SEEDS, SEEDS_IN_A_JOB)
        ],
    output:
        **table_files("generated", "Generated programs"),
        programs=RESULTS / "seeds.csv",
    log:
        LOGS / "report.log",
    wildcard_constraints:
        suite="generated",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("generated.study:report"),
    script:
        STAGE


rule shrink_projections:
    input:
        programs="results/generated/seeds.csv",
    output:
        folder=directory("results/generated/failures/project"),
    log:
        "results/generated/logs/shrink_projections.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        stage=stage("generated.study:shrink_projections", *TESTED),
        model_stamp=MODEL_STAMP,
        worst=GENERATED["shrink"],
    script:
        STAGE


use rule shrink_projections as shrink_refreshes with:
    output:
        folder=directory("results/generated/failures/refresh"),
    log:
        "results/generated/logs/shrink_refreshes.log",
    params:
        stage=stage("generated.study:shrink_refreshes", *TESTED),
        model_stamp=MODEL_STAMP,
        worst=GENERATED["shrink"],


rule generated:
    """`project` and `refresh` against real runs of generated programs, the worst ones shrunk."""
    input:
        expand(rules.generated_report.output, suite="generated"),
        rules.shrink_projections.output,
        rules.shrink_refreshes.output,
