from itertools import batched

GENERATED = {key: int(value) for key, value in config["generated"].items()}
SEEDS = range(GENERATED["first_seed"], GENERATED["first_seed"] + GENERATED["count"])
SEEDS_IN_A_JOB = 50


rule score_generated:
    """Hold `project` and `refresh` against real runs, for one batch of seeds."""
    input:
        model=SETTINGS.model,
    output:
        rows=r"results/generated/work/{first,\d+}-{last,\d+}.csv",
    log:
        r"results/generated/logs/{first,\d+}-{last,\d+}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("score_generated", DEFAULT_PROJECTOR, DEFAULT_PREDICTOR),
        model=MODEL_STAMP,
    script:
        "../scripts/score_generated.py"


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
    params:
        code=code_of("generated_report"),
    script:
        "../scripts/generated_report.py"


rule shrink_projections:
    """Reduce the programs that `project` does worst on."""
    input:
        programs=results_of("generated") / "seeds.csv",
    output:
        folder=directory("results/generated/failures/project"),
    log:
        "results/generated/logs/shrink_projections.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("shrink_projections", DEFAULT_PROJECTOR),
        worst=GENERATED["shrink"],
    script:
        "../scripts/shrink_projections.py"


rule shrink_refreshes:
    """Reduce the programs that `refresh` does worst on."""
    input:
        programs=results_of("generated") / "seeds.csv",
        model=SETTINGS.model,
    output:
        folder=directory("results/generated/failures/refresh"),
    log:
        "results/generated/logs/shrink_refreshes.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("shrink_refreshes", DEFAULT_PREDICTOR),
        model=MODEL_STAMP,
        worst=GENERATED["shrink"],
    script:
        "../scripts/shrink_refreshes.py"


rule generated:
    """`project` and `refresh` against real runs of generated programs, the worst ones shrunk."""
    input:
        expand(rules.generated_report.output, suite="generated"),
        rules.shrink_projections.output,
        rules.shrink_refreshes.output,
