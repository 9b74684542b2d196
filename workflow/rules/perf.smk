SAMPLED = [name for name, pair in PAIRS.items() if pair.get("previous") or "old" not in pair]
PERF_ROUNDS = 30
PERF_WORK = Path("results/perf/work/{pair}")
PERF_LOGS = Path("results/perf/logs/{pair}")


rule perf_plain:
    """Build a library with debug information and no profile."""
    input:
        new=release_archive("new"),
        driver=release_driver,
    output:
        builds=directory(PERF_WORK / "plain"),
    log:
        PERF_LOGS / "plain.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("perf_plain"),
        pair=release_pair,
    script:
        "../scripts/perf_plain.py"


rule perf_record:
    """Sample those builds. It takes every core, so that no other job runs beside it."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        builds=rules.perf_plain.output.builds,
    output:
        clang=PERF_WORK / "clang.data",
        bolt=PERF_WORK / "bolt.data",
        dense=PERF_WORK / "dense.data",
    log:
        PERF_LOGS / "record.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    params:
        code=code_of("perf_record"),
        pair=release_pair,
    script:
        "../scripts/perf_record.py"


rule perf_clang:
    """Build with instrumentation's profile, and with each that the samples give."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        builds=rules.perf_plain.output.builds,
        recording=rules.perf_record.output.clang,
        fresh=STALE_WORK / "new.profdata",
        model=SETTINGS.model,
    output:
        builds=directory(PERF_WORK / "clang"),
    log:
        PERF_LOGS / "clang.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("perf_clang", DEFAULT_PREDICTOR),
        pair=release_pair,
        model=MODEL_STAMP,
    script:
        "../scripts/perf_clang.py"


rule perf_bolt:
    """The same with BOLT."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        builds=rules.perf_plain.output.builds,
        recording=rules.perf_record.output.bolt,
        fresh=STALE_WORK / "new.profdata",
    output:
        builds=directory(PERF_WORK / "bolt"),
    log:
        PERF_LOGS / "bolt.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("perf_bolt"),
        pair=release_pair,
        bolt=config["bolt"],
    script:
        "../scripts/perf_bolt.py"


rule perf_overlap:
    """Compare the profiles from more and more samples with that of instrumentation."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        builds=rules.perf_plain.output.builds,
        recording=rules.perf_record.output.dense,
        fresh=STALE_WORK / "new.profdata",
        model=SETTINGS.model,
    output:
        rows=PERF_WORK / "overlap.parquet",
    log:
        PERF_LOGS / "overlap.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("perf_overlap", DEFAULT_PREDICTOR),
        pair=release_pair,
        model=MODEL_STAMP,
    script:
        "../scripts/perf_overlap.py"


rule perf_times:
    """Time all builds, with no other job beside them."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        builds=rules.perf_plain.output.builds,
        clang=rules.perf_clang.output.builds,
        bolt=rules.perf_bolt.output.builds,
    output:
        times=PERF_WORK / "times.csv",
    log:
        PERF_LOGS / "times.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    params:
        code=code_of("perf_times"),
        pair=release_pair,
        rounds=PERF_ROUNDS,
    script:
        "../scripts/perf_times.py"


rule perf_speed_report:
    input:
        times=expand(rules.perf_times.output.times, pair=SAMPLED),
    output:
        **table_files("perf_speed", "Timer samples"),
        **figure_files("perf_speed", "Timer samples"),
    log:
        LOGS / "perf_speed.log",
    wildcard_constraints:
        suite="perf",
    conda:
        ENVIRONMENT
    params:
        code=code_of("perf_speed_report"),
    script:
        "../scripts/perf_speed_report.py"


rule perf_accuracy_report:
    input:
        rows=expand(rules.perf_overlap.output.rows, pair=SAMPLED),
    output:
        **table_files("perf_accuracy", "Timer samples"),
        **figure_files("perf_accuracy", "Timer samples"),
    log:
        LOGS / "perf_accuracy.log",
    wildcard_constraints:
        suite="perf",
    conda:
        ENVIRONMENT
    params:
        code=code_of("perf_accuracy_report"),
    script:
        "../scripts/perf_accuracy_report.py"


rule perf_reading_report:
    input:
        unpack(first_sampled),
    output:
        **table_files("perf_reading", "Timer samples"),
    log:
        LOGS / "perf_reading.log",
    wildcard_constraints:
        suite="perf",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    params:
        code=code_of("perf_reading_report"),
        pair=lambda _: PAIRS[SAMPLED[0]],
        seconds=42,  # for a million samples
    script:
        "../scripts/perf_reading_report.py"


rule perf_speed:
    """What timer samples are worth to clang and to BOLT, beside instrumentation."""
    input:
        expand(rules.perf_speed_report.output, suite="perf"),


rule perf_accuracy:
    """How accuracy grows with the number of samples."""
    input:
        expand(rules.perf_accuracy_report.output, suite="perf"),


rule perf_reading:
    """How long a million samples take to read, beside `perf script`."""
    input:
        expand(rules.perf_reading_report.output, suite="perf"),
