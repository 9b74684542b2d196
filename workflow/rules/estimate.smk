import os

from hotorder.experiment.suites.program import stamp
from hotorder.project.fallback import FALLBACK

METHODS = PREDICTORS | PROJECTORS
# An input of whatever uses the learned predictor. The shipped model counts as code.
LEARNED_MODEL = [os.path.expanduser(path) for path in [config["learned_model"]] if path]
os.environ.update(HOTORDER_MODEL="".join(map(os.path.abspath, LEARNED_MODEL)))
# A param beside that input, as another model may have an older date. One that the workflow trains
# is left out, as it may change during the run.
MODEL_STAMP = stamp(
    "",
    [p for p in map(Path, LEARNED_MODEL) if Path("results").resolve() not in p.resolve().parents],
)


rule estimate:
    input:
        lambda wildcards: LEARNED_MODEL if wildcards.heuristic == "learned" else [],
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
            *([FALLBACK.module] if wildcards.heuristic in PROJECTORS else []),
        ),
        model_stamp=lambda wildcards: MODEL_STAMP if wildcards.heuristic == "learned" else "",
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
