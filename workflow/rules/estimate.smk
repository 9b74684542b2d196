rule estimate:
    input:
        builds=builds_of(),
        counts=WORK / "counts/{part}/{program}",
    output:
        estimates=WORK / "estimates/{part}/{heuristic}/{program}.npz",
        timing=WORK / "estimates/{part}/{heuristic}/{program}.csv",
    log:
        LOGS / "estimate/{part}/{heuristic}/{program}.log",
    wildcard_constraints:
        heuristic="|".join(PREDICTORS | PROJECTORS),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        stage=lambda wildcards: stage(
            "stages.estimate:estimate", (PREDICTORS | PROJECTORS)[wildcards.heuristic].module
        ),
        method=lambda wildcards: repr((PREDICTORS | PROJECTORS)[wildcards.heuristic]),
    script:
        STAGE


rule baseline:
    input:
        builds=builds_of("levels"),
    output:
        sizes=WORK / "sizes/{program}.csv",
    log:
        LOGS / "baseline/{program}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("stages.baseline:baseline"),
    script:
        STAGE
