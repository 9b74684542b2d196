# The files that clang read. Not an output, as the list must outlive a job that fails.
DEPENDENCIES = str(WORK / "dependencies/{program}.json")


rule build_levels:
    """Compile and instrument one program at each optimization level."""
    input:
        archives=archives,
    output:
        builds=directory(WORK / "builds/levels/{program}"),
    log:
        LOGS / "build_levels/{program}.log",
    priority: 3
    conda:
        ENVIRONMENT
    threads: 5
    params:
        code=code_of("build_levels"),
        suite=location,
        sources=lambda wildcards: SETTINGS.build_stamp(wildcards.suite, wildcards.program),
        listing=DEPENDENCIES,
        generation=lambda wildcards: generation(Path(DEPENDENCIES.format(**wildcards))),
    script:
        "../scripts/build_levels.py"


rule build_passes:
    """Make and instrument the builds before and after each single pass."""
    input:
        levels=builds_of("levels"),
        counts=WORK / "counts/levels/{program}",
    output:
        builds=directory(WORK / "builds" / PARTS["passes"] / "{program}"),
    log:
        LOGS / "build_passes/{program}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 4
    params:
        code=code_of("build_passes"),
        passes=SETTINGS.passes,
    script:
        "../scripts/build_passes.py"


rule build_pipelines:
    """Compile and instrument one program at each level of the user's own."""
    input:
        archives=archives,
        levels=rules.build_levels.output.builds,
    output:
        builds=directory(WORK / "builds" / PARTS["pipelines"] / "{program}"),
    log:
        LOGS / "build_pipelines/{program}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        code=code_of("build_pipelines"),
        suite=location,
        pipelines=SETTINGS.pipelines,
    script:
        "../scripts/build_pipelines.py"
