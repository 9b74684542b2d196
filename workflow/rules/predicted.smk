UNSEEN = [name for name in SAMPLED if not PAIRS[name].get("trained_on")]
PREDICTED_ROUNDS = 40
DECISION_ROUNDS = 30
PREDICTED_WORK = Path("results/predicted/work/{pair}")
PREDICTED_LOGS = Path("results/predicted/logs/{pair}")


rule predicted_builds:
    """Build a library with no profile, with predicted ones, and with that of instrumentation."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        fresh=STALE_WORK / "new.profdata",
        model=SETTINGS.model,
    output:
        builds=directory(PREDICTED_WORK / "builds"),
        row=PREDICTED_WORK / "cost.parquet",
    log:
        PREDICTED_LOGS / "builds.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("predicted_builds", DEFAULT_PREDICTOR, "llvm"),
        model=MODEL_STAMP,
        pair=release_pair,
    script:
        "../scripts/predicted_builds.py"


rule predicted_times:
    """Time those builds, with no other job beside them."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        builds=rules.predicted_builds.output.builds,
    output:
        times=PREDICTED_WORK / "times.csv",
    log:
        PREDICTED_LOGS / "times.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    params:
        code=code_of("predicted_times"),
        pair=release_pair,
        rounds=PREDICTED_ROUNDS,
    script:
        "../scripts/predicted_times.py"


rule predicted_speed_report:
    input:
        times=expand(rules.predicted_times.output.times, pair=UNSEEN),
    output:
        **table_files("predicted_speed", "The learned predictor"),
        **figure_files("predicted_speed", "The learned predictor"),
    log:
        LOGS / "predicted_speed.log",
    wildcard_constraints:
        suite="predicted",
    conda:
        ENVIRONMENT
    params:
        code=code_of("predicted_speed_report"),
    script:
        "../scripts/predicted_speed_report.py"


rule predicted_cost_report:
    input:
        rows=expand(rules.predicted_builds.output.row, pair=UNSEEN),
    output:
        **table_files("predicted_cost", "The learned predictor"),
    log:
        LOGS / "predicted_cost.log",
    wildcard_constraints:
        suite="predicted",
    conda:
        ENVIRONMENT
    params:
        code=code_of("predicted_cost_report"),
    script:
        "../scripts/predicted_cost_report.py"


rule predicted_speed:
    """What a predicted profile is worth in run time and in size, and what predicting costs."""
    input:
        expand(
            rules.predicted_speed_report.output + rules.predicted_cost_report.output,
            suite="predicted",
        ),


rule decision_builds:
    """Build a program once for each part of a predicted profile, and count what changes."""
    input:
        archives=archives,
        model=SETTINGS.model,
    output:
        builds=directory(WORK / "decisions/{program}"),
        rows=RESULTS / "rows/decisions/{program}.parquet",
    log:
        LOGS / "decision_builds/{program}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        code=code_of("decision_builds", DEFAULT_PREDICTOR, "llvm"),
        model=MODEL_STAMP,
        suite=location,
        sources=lambda wildcards: SETTINGS.build_stamp(wildcards.suite, wildcards.program),
    script:
        "../scripts/decision_builds.py"


rule decision_times:
    """Time those builds, with no other job beside them."""
    input:
        archives=archives,
        builds=rules.decision_builds.output.builds,
    output:
        times=RESULTS / "rows/decision_times/{program}.parquet",
    log:
        LOGS / "decision_times/{program}.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    params:
        code=code_of("decision_times"),
        suite=location,
        rounds=DECISION_ROUNDS,
    script:
        "../scripts/decision_times.py"


rule decisions_report:
    input:
        rows=for_programs(rules.decision_builds.output.rows, SETTINGS.training),
        times=for_programs(rules.decision_times.output.times, SETTINGS.training),
    output:
        **table_files("decisions", "The learned predictor"),
    log:
        LOGS / "tables/decisions.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("decisions_report"),
    script:
        "../scripts/decisions_report.py"


rule predicted_decisions:
    """Which of LLVM's decisions gain from a predicted profile, on the training programs."""
    input:
        expand(rules.decisions_report.output, suite=TRAINING),
