import os

METHODS = PREDICTORS | PROJECTORS
# An input of whatever uses the learned predictor. The shipped model counts as code.
LEARNED_MODEL = [os.path.expanduser(path) for path in [config["learned_model"]] if path]
os.environ.update(HOTORDER_MODEL="".join(map(os.path.abspath, LEARNED_MODEL)))


rule estimate:
    input:
        lambda wildcards: LEARNED_MODEL if METHODS[wildcards.heuristic].ours else [],
        builds=builds_of(),
        counts=WORK / "counts/{part}/{program}",
    output:
        estimates=WORK / "estimates/{part}/{heuristic}/{program}.npz",
        timing=WORK / "estimates/{part}/{heuristic}/{program}.csv",
    log:
        LOGS / "estimate/{part}/{heuristic}/{program}.log",
    wildcard_constraints:
        heuristic="|".join(METHODS),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        stage=lambda wildcards: stage(
            (
                "stages.held_out:estimate"
                if wildcards.heuristic == "learned"
                else "stages.estimate:estimate"
            ),
            METHODS[wildcards.heuristic].module,
        ),
        method=lambda wildcards: repr(METHODS[wildcards.heuristic]),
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
