# No output, as it must outlive a job that fails.
DEPENDENCIES = str(WORK / "dependencies/{program}.json")


rule build_levels:
    input:
        archives,
    output:
        builds=directory(WORK / "builds/levels/{program}"),
    log:
        LOGS / "build_levels/{program}.log",
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        stage=stage("stages.build:build_levels"),
        suite=location,
        sources=lambda wildcards: SETTINGS.build_stamp(wildcards.suite, wildcards.program),
        listing=DEPENDENCIES,
        generation=lambda wildcards: generation(Path(DEPENDENCIES.format(**wildcards))),
    script:
        STAGE


rule build_passes:
    input:
        levels=rules.build_levels.output.builds,
    output:
        builds=directory(WORK / "builds/passes/{program}"),
    log:
        LOGS / "build_passes/{program}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        stage=stage("stages.build:build_passes"),
        passes=SETTINGS.passes,
    script:
        STAGE
