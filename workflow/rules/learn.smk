# Nothing is ever trained on cBench, which is kept for judging.
TRAINING = "open" if SETTINGS.suite == "cbench" else SETTINGS.suite


rule examples:
    input:
        builds=builds_of("levels"),
        counts=WORK / "counts/levels/{program}",
    output:
        found=WORK / "examples/{program}.npz",
    log:
        LOGS / "examples/{program}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        stage=stage("stages.learn:collect"),
    script:
        STAGE


rule model:
    input:
        found=lambda wildcards: expand(
            rules.examples.output.found, **wildcards, program=SETTINGS.training(wildcards.suite)
        ),
    output:
        model=RESULTS / "model.ubj",
    log:
        LOGS / "model.log",
    wildcard_constraints:
        suite="(?!cbench/)[^/]+",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        stage=stage("stages.learn:train"),
        families=lambda wildcards: list(SETTINGS.training(wildcards.suite).values()),
    script:
        STAGE


rule models:
    input:
        found=lambda wildcards: expand(
            rules.examples.output.found, **wildcards, program=SETTINGS.training(wildcards.suite)
        ),
    output:
        **table_files("models", "The learned predictor"),
    log:
        LOGS / "tables/models.log",
    wildcard_constraints:
        suite="(?!cbench/)[^/]+",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        stage=stage("report.models:table"),
        families=lambda wildcards: list(SETTINGS.training(wildcards.suite).values()),
    script:
        STAGE


rule train_model:
    """Train the learned predictor on the suite, or on `open` if the suite is cBench."""
    input:
        expand(rules.model.output, suite=TRAINING),


rule table_models:
    """A single tree, a neural network and XGBoost as models of branch probability."""
    input:
        expand(rules.models.output, suite=TRAINING),
