rule profile_levels:
    input:
        archives,
        builds=builds_of("levels"),
    output:
        counts=directory(WORK / "counts/levels/{program}"),
    log:
        LOGS / "profile_levels/{program}.log",
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        stage=stage("stages.profile:profile_levels"),
        suite=location,
        limits=config["limits"],
        runs=lambda wildcards: SETTINGS.open(wildcards.suite).run_stamp(wildcards.program),
    script:
        STAGE


rule some_program:
    """Fails if every program is excluded. Whatever sums up the programs waits for it."""
    input:
        counts=for_programs(rules.profile_levels.output.counts),
    output:
        touch(WORK / "some_program"),
    log:
        LOGS / "some_program.log",
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    params:
        stage=stage("stages.profile:require_a_program"),
    script:
        STAGE


rule profile_passes:
    input:
        builds=builds_of("passes"),
        levels=rules.profile_levels.output.counts,
    output:
        counts=directory(WORK / "counts/passes/{program}"),
    log:
        LOGS / "profile_passes/{program}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        stage=stage("stages.profile:profile_training"),
        suite=location,
        limits=config["limits"],
    script:
        STAGE
