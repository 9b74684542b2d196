rule measure_scaling:
    """Time each command on small and large inputs. It takes every core, to run alone."""
    input:
        model=SETTINGS.model,
    output:
        rows="results/benchmark/work/scaling.parquet",
    log:
        "results/benchmark/measure_scaling.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    params:
        code=code_of("measure_scaling", *METHODS),
        model=MODEL_STAMP,
        commands=code_digest(PACKAGE / "cli/main.py"),
    script:
        "../scripts/measure_scaling.py"


rule scaling:
    input:
        rows=rules.measure_scaling.output.rows,
    output:
        csv=RESULTS / "scaling.csv",
        markdown=RESULTS / "scaling.md",
        latex=RESULTS / "scaling.tex",
    log:
        LOGS / "scaling.log",
    wildcard_constraints:
        suite="benchmark",
    conda:
        ENVIRONMENT
    params:
        code=code_of("scaling"),
    script:
        "../scripts/scaling.py"


rule ratios:
    input:
        **PUBLISHED,
        timing=SUMMARY["timing"],
    output:
        **table_files("ratios", "Speed"),
    log:
        LOGS / "tables/ratios.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("ratios"),
    script:
        "../scripts/ratios.py"


rule counting_cost:
    """Time one program's training run with no counters, with clang's and with ours."""
    input:
        archives=archives,
        builds=builds_of("levels"),
        counts=rules.profile_levels.output.counts,
    output:
        rows=WORK / "counting_cost/{program}.parquet",
    log:
        LOGS / "counting_cost/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("counting_cost"),
        suite=location,
    script:
        "../scripts/counting_cost.py"


rule counting_report:
    input:
        rules.some_program.output,
        rows=for_programs(rules.counting_cost.output.rows),
    output:
        **table_files("counting", "Speed"),
    log:
        LOGS / "tables/counting.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("counting_report"),
    script:
        "../scripts/counting_report.py"


rule command_times:
    """Time each command and its API function on one program."""
    input:
        archives=archives,
        model=SETTINGS.model,
    output:
        rows=WORK / "command_times/{program}.parquet",
    log:
        LOGS / "command_times/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("command_times", DEFAULT_PREDICTOR, DEFAULT_PROJECTOR),
        commands=code_digest(PACKAGE / "cli/main.py"),
        model=MODEL_STAMP,
        suite=location,
        sources=lambda wildcards: SETTINGS.build_stamp(wildcards.suite, wildcards.program),
    script:
        "../scripts/command_times.py"


rule commands_report:
    input:
        rows=for_programs(rules.command_times.output.rows),
    output:
        **table_files("commands", "Speed"),
    log:
        LOGS / "tables/commands.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("commands_report"),
    script:
        "../scripts/commands_report.py"
