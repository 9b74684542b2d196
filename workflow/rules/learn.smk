# Nothing is ever trained on cBench, which is kept for judging.
TRAINING = "open" if SETTINGS.suite == "cbench" else SETTINGS.suite


def training_programs(wildcards):
    """Those outside the default selection too."""
    chosen = wildcards.suite == SETTINGS.suite and config["programs"]
    return [p for p in SETTINGS.open(wildcards.suite).programs if not chosen or p in chosen]


def training_examples(wildcards):
    return expand(rules.examples.output.found, **wildcards, program=training_programs(wildcards))


def training_families(wildcards):
    return [SETTINGS.open(wildcards.suite).family(p) for p in training_programs(wildcards)]


rule examples:
    input:
        builds=builds_of("levels"),
        counts=WORK / "counts/levels/{program}",
    output:
        found=WORK / "examples/{program}.npz",
    log:
        LOGS / "examples/{program}.log",
    wildcard_constraints:
        suite="(?!cbench/)[^/]+",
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
        found=training_examples,
    output:
        model=RESULTS / "model.ubj",
    log:
        LOGS / "model.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        stage=stage("stages.learn:train"),
        families=training_families,
    script:
        STAGE


rule models:
    input:
        found=training_examples,
    output:
        **table_files("models", "The learned predictor"),
    log:
        LOGS / "tables/models.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        stage=stage("report.models:table"),
        families=training_families,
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
