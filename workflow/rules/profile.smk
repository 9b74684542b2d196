rule profile_share:
    """Run each level of one program on some of its inputs, and count exactly."""
    input:
        archives=archives,
        builds=builds_of("levels"),
    output:
        share=WORK / "shares/{program}/{share}",
    log:
        LOGS / "profile_share/{program}/{share}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        code=code_of("profile_share"),
        suite=location,
        limits=config["limits"],
        runs=lambda wildcards: SETTINGS.open(wildcards.suite).run_stamp(wildcards.program),
        shares=lambda wildcards: SETTINGS.shares(wildcards.suite, "levels"),
    script:
        "../scripts/profile_share.py"


rule profile_levels:
    """The same on all inputs that no share has, and with calling contexts on the first."""
    input:
        archives=archives,
        builds=builds_of("levels"),
        shares=for_shares(rules.profile_share.output.share, "levels"),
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
        code=code_of("profile_levels"),
        suite=location,
        limits=config["limits"],
        runs=lambda wildcards: SETTINGS.open(wildcards.suite).run_stamp(wildcards.program),
    script:
        "../scripts/profile_levels.py"


rule some_program:
    """Fail if every program is excluded. Whatever sums up the programs waits for this."""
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
        code=code_of("some_program"),
    script:
        "../scripts/some_program.py"


rule profile_pass_share:
    """Run some builds of the single passes on the training input."""
    input:
        builds=builds_of(PARTS["passes"]),
        levels=rules.profile_levels.output.counts,
    output:
        counts=directory(WORK / "pass_shares" / PARTS["passes"] / "{program}/{share}"),
    log:
        LOGS / "profile_pass_share/{program}/{share}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        code=code_of("profile_pass_share"),
        suite=location,
        limits=config["limits"],
        shares=lambda wildcards: SETTINGS.shares(wildcards.suite, "passes"),
    script:
        "../scripts/profile_pass_share.py"


rule profile_passes:
    """The same for all that no share has, and with calling contexts for those before a pass."""
    input:
        builds=builds_of(PARTS["passes"]),
        levels=rules.profile_levels.output.counts,
        shares=for_shares(rules.profile_pass_share.output.counts, "passes"),
    output:
        counts=directory(WORK / "counts" / PARTS["passes"] / "{program}"),
    log:
        LOGS / "profile_passes/{program}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        code=code_of("profile_passes"),
        suite=location,
        limits=config["limits"],
    script:
        "../scripts/profile_passes.py"


rule profile_pipelines:
    """Run the levels of the user's own on each input."""
    input:
        archives=archives,
        builds=builds_of(PARTS["pipelines"]),
        levels=rules.profile_levels.output.counts,
    output:
        counts=directory(WORK / "counts" / PARTS["pipelines"] / "{program}"),
    log:
        LOGS / "profile_pipelines/{program}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        runtime=120,
    params:
        code=code_of("profile_pipelines"),
        suite=location,
        limits=config["limits"],
    script:
        "../scripts/profile_pipelines.py"
