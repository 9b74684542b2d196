# Nothing is ever trained on cBench, which is kept for judging.
TRAINING = "open" if SETTINGS.suite == "cbench" else SETTINGS.suite


rule examples:
    """Extract the features and the true counts of the functions of one program."""
    input:
        builds=builds_of("levels"),
        counts=WORK / "counts/levels/{program}",
    output:
        examples=WORK / "examples/{program}.npz",
    log:
        LOGS / "examples/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("examples"),
    script:
        "../scripts/examples.py"


rule model:
    """Train the learned predictor."""
    input:
        examples=for_programs(rules.examples.output.examples, SETTINGS.training),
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
    params:
        code=code_of("model"),
        families=lambda wildcards: list(SETTINGS.training(wildcards.suite).values()),
    script:
        "../scripts/model.py"


rule compare_models:
    """Train and cross-validate each kind of model."""
    input:
        examples=for_programs(rules.examples.output.examples, SETTINGS.training),
    output:
        rows=WORK / "models.parquet",
    log:
        LOGS / "compare_models.log",
    wildcard_constraints:
        suite="(?!cbench/)[^/]+",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
    params:
        code=code_of("compare_models"),
        families=lambda wildcards: list(SETTINGS.training(wildcards.suite).values()),
    script:
        "../scripts/compare_models.py"


rule models:
    input:
        rows=rules.compare_models.output.rows,
    output:
        **table_files("models", "The learned predictor"),
    log:
        LOGS / "tables/models.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("models"),
    script:
        "../scripts/models.py"


rule train_model:
    """Train the learned predictor on the suite, or on `open` if the suite is cBench."""
    input:
        expand(rules.model.output, suite=TRAINING),


rule table_models:
    """A single tree, a neural network and XGBoost as models of branch probability."""
    input:
        expand(rules.models.output, suite=TRAINING),
