from hotorder.experiment.studies.releases import conversions_at_hand

TIMED_ROUNDS = 20
CONVERSIONS = conversions_at_hand(config["newer_llvm"])
STALE = [name for name, pair in PAIRS.items() if "old" in pair]
CONVERTED = [name for name, pair in PAIRS.items() if pair.get("previous")]
STALE_WORK = Path("results/stale/work/{pair}")
STALE_LOGS = Path("results/stale/logs/{pair}")


rule release_profile:
    """Profile one release of a pair with clang's own instrumentation."""
    input:
        archive=release_archive(),
        inputs=release_archive("new"),
        driver=release_driver,
        headers=[*sorted(DRIVERS.glob("*.h")), ROOT / "config/suites/open/driver.h"],
    output:
        profdata=STALE_WORK / "{side,old|new}.profdata",
    log:
        STALE_LOGS / "profile_{side}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("release_profile"),
        pair=release_pair,
    script:
        "../scripts/release_profile.py"


rule release_refresh:
    """Refresh the old release's profile, and compare the result with a fresh one."""
    input:
        old=release_archive("old"),
        new=release_archive("new"),
        driver=release_driver,
        stale=STALE_WORK / "old.profdata",
        fresh=STALE_WORK / "new.profdata",
        model=SETTINGS.model,
    output:
        refreshed=STALE_WORK / "refreshed.profdata",
        hash=STALE_WORK / "hash.profdata",
        histogram=STALE_WORK / "histogram.profdata",
        row=STALE_WORK / "overlap.parquet",
    log:
        STALE_LOGS / "refresh.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("release_refresh", DEFAULT_PREDICTOR),
        model=MODEL_STAMP,
        pair=release_pair,
    script:
        "../scripts/release_refresh.py"


rule release_cost:
    """Time a refresh from a snapshot, with every file changed and with one."""
    input:
        old=release_archive("old"),
        new=release_archive("new"),
        driver=release_driver,
        stale=STALE_WORK / "old.profdata",
        fresh=STALE_WORK / "new.profdata",
        model=SETTINGS.model,
    output:
        row=STALE_WORK / "cost.parquet",
    log:
        STALE_LOGS / "cost.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("release_cost", DEFAULT_PREDICTOR),
        model=MODEL_STAMP,
        pair=release_pair,
    script:
        "../scripts/release_cost.py"


rule release_builds:
    """Build the new release with each kind of profile."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        stale=STALE_WORK / "old.profdata",
        fresh=STALE_WORK / "new.profdata",
        refreshed=rules.release_refresh.output.refreshed,
        model=SETTINGS.model,
    output:
        builds=directory(STALE_WORK / "builds"),
    log:
        STALE_LOGS / "builds.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("release_builds", "learned"),
        model=MODEL_STAMP,
        pair=release_pair,
    script:
        "../scripts/release_builds.py"


rule release_conversion:
    """Convert one kind of profile to another, compare it with a fresh one, and build with it."""
    input:
        old=release_archive("old"),
        previous=release_archive("previous"),
        new=release_archive("new"),
        driver=release_driver,
        fresh=STALE_WORK / "new.profdata",
        model=SETTINGS.model,
    output:
        rows=STALE_WORK / "conversions/{conversion}.parquet",
        builds=directory(STALE_WORK / "conversions/{conversion}"),
    log:
        STALE_LOGS / "conversion_{conversion}.log",
    wildcard_constraints:
        conversion="[a-z]+",
    conda:
        ENVIRONMENT
    params:
        code=code_of("release_conversion", DEFAULT_PREDICTOR),
        model=MODEL_STAMP,
        pair=release_pair,
        newer=config["newer_llvm"],
    script:
        "../scripts/release_conversion.py"


rule release_times:
    """Time those builds. It takes every core, so that no other job runs beside it."""
    input:
        new=release_archive("new"),
        driver=release_driver,
        builds=rules.release_builds.output.builds,
        converted=lambda wildcards: expand(
            rules.release_conversion.output.builds,
            pair=set(CONVERTED) & {wildcards.pair},
            conversion=CONVERSIONS,
        ),
    output:
        times=STALE_WORK / "times.csv",
    log:
        STALE_LOGS / "times.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    params:
        code=code_of("release_times"),
        pair=release_pair,
        rounds=TIMED_ROUNDS,
    script:
        "../scripts/release_times.py"


rule stale_overlap_report:
    input:
        rows=expand(rules.release_refresh.output.row, pair=STALE),
    output:
        **table_files("stale_overlap", "Stale profiles"),
        **figure_files("stale_overlap", "Stale profiles"),
    log:
        LOGS / "stale_overlap.log",
    wildcard_constraints:
        suite="stale",
    conda:
        ENVIRONMENT
    params:
        code=code_of("stale_overlap_report"),
    script:
        "../scripts/stale_overlap_report.py"


rule stale_conversions_report:
    input:
        rows=expand(rules.release_conversion.output.rows, pair=CONVERTED, conversion=CONVERSIONS),
    output:
        **table_files("stale_conversions", "Stale profiles"),
    log:
        LOGS / "stale_conversions.log",
    wildcard_constraints:
        suite="stale",
    conda:
        ENVIRONMENT
    params:
        code=code_of("stale_conversions_report"),
    script:
        "../scripts/stale_conversions_report.py"


rule stale_cost_report:
    input:
        rows=expand(rules.release_cost.output.row, pair=STALE),
    output:
        **table_files("stale_cost", "Stale profiles"),
    log:
        LOGS / "stale_cost.log",
    wildcard_constraints:
        suite="stale",
    conda:
        ENVIRONMENT
    params:
        code=code_of("stale_cost_report"),
    script:
        "../scripts/stale_cost_report.py"


rule stale_speed_report:
    input:
        times=expand(
            rules.release_times.output.times,
            pair=[name for name in STALE if "test" in PAIRS[name]],
        ),
    output:
        **table_files("stale_speed", "Stale profiles"),
        **figure_files("stale_speed", "Stale profiles"),
    log:
        LOGS / "stale_speed.log",
    wildcard_constraints:
        suite="stale",
    conda:
        ENVIRONMENT
    params:
        code=code_of("stale_speed_report"),
    script:
        "../scripts/stale_speed_report.py"


rule stale_overlap:
    """How much of a fresh profile a stale and a refreshed one have, on real releases."""
    input:
        expand(rules.stale_overlap_report.output, suite="stale"),


rule stale_conversions:
    """The same for profiles of another kind, level or compiler."""
    input:
        expand(rules.stale_conversions_report.output, suite="stale"),


rule stale_speed:
    """What each kind of profile is worth in run time and in size."""
    input:
        expand(rules.stale_speed_report.output, suite="stale"),


rule stale_cost:
    """What a refresh costs, beside compiling the same files."""
    input:
        expand(rules.stale_cost_report.output, suite="stale"),
