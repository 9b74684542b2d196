ESTIMATES = str(WORK / "estimates/{part}/{heuristic}/{program}")

# The digest is of a whole group, so that choosing fewer heuristics reruns nothing.
for label, group in reading_groups().items():
    chosen = [name for name in group if name in SETTINGS.predictors + SETTINGS.projectors]
    if chosen and label != "learned":

        rule:
            """Run the heuristics that read the same on each cell of one program, and time them."""
            name:
                f"estimate_{label}"
            input:
                builds=builds_of(),
                counts=WORK / "counts/{part}/{program}",
            output:
                expand(f"{ESTIMATES}.csv", heuristic=chosen, allow_missing=True),
                **{name: f"{ESTIMATES}.npz".replace("{heuristic}", name) for name in chosen},
            log:
                LOGS / "estimate/{part}" / label / "{program}.log",
            conda:
                ENVIRONMENT
            resources:
                mem_mb=4000,  # provenance holds half of it on SQLite
            params:
                code=code_of("estimate", *group),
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
