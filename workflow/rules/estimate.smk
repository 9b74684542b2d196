rule estimate:
    """Run one heuristic on each cell of one program, and time it."""
    input:
        builds=builds_of(),
        counts=WORK / "counts/{part}/{program}",
    output:
        estimates=WORK / "estimates/{part}/{heuristic}/{program}.npz",
        timing=WORK / "estimates/{part}/{heuristic}/{program}.csv",
    log:
        LOGS / "estimate/{part}/{heuristic}/{program}.log",
    wildcard_constraints:
        heuristic="|".join(sorted(METHODS.keys() - {"learned"})),
    conda:
        ENVIRONMENT
    params:
        code=lambda wildcards: code_of("estimate", wildcards.heuristic),
    script:
        "../scripts/estimate.py"


rule estimate_learned:
    """The same for the learned predictor, which also has a model."""
    input:
        builds=builds_of(),
        counts=WORK / "counts/{part}/{program}",
        model=SETTINGS.model,
    output:
        estimates=WORK / "estimates/{part}/learned/{program}.npz",
        timing=WORK / "estimates/{part}/learned/{program}.csv",
    log:
        LOGS / "estimate/{part}/learned/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("estimate_learned", "learned"),
        model=MODEL_STAMP,
    script:
        "../scripts/estimate_learned.py"


rule baseline:
    """Measure the size of each level, and the time that `opt` takes to read it."""
    input:
        builds=builds_of("levels"),
    output:
        sizes=WORK / "sizes/{program}.csv",
    log:
        LOGS / "baseline/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("baseline"),
    script:
        "../scripts/baseline.py"
