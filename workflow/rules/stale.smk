from hotorder.experiment.releases.pairs import Pairs
from hotorder.predict import DEFAULT_PREDICTOR

PAIRS = Pairs(Path(config["releases"] or ROOT / "config/releases.yaml"), ROOT / "config")
TIMED_ROUNDS = 30
STALE_WORK = Path("results/stale/work/{pair}")
STALE_LOGS = Path("results/stale/logs/{pair}")


rule release_profile:
    input:
        archive=PAIRS.archive(),
        inputs=PAIRS.archive("new"),
        driver=PAIRS.driver,
        headers=PAIRS.headers,
    output:
        profdata=STALE_WORK / "{side,old|new}.profdata",
    log:
        STALE_LOGS / "profile_{side}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        stage=stage("releases.program:profile"),
        settings=PAIRS.settings,
    script:
        STAGE


rule release_refresh:
    input:
        LEARNED_MODEL,
        old=PAIRS.archive("old"),
        new=PAIRS.archive("new"),
        driver=PAIRS.driver,
        stale=STALE_WORK / "old.profdata",
        fresh=STALE_WORK / "new.profdata",
    output:
        refreshed=STALE_WORK / "refreshed.profdata",
        row=STALE_WORK / "overlap.json",
    log:
        STALE_LOGS / "refresh.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        stage=stage("releases.overlap:measure", PREDICTORS[DEFAULT_PREDICTOR].module),
        model_stamp=MODEL_STAMP,
        settings=PAIRS.settings,
    script:
        STAGE


rule release_builds:
    input:
        LEARNED_MODEL,
        new=PAIRS.archive("new"),
        driver=PAIRS.driver,
        stale=STALE_WORK / "old.profdata",
        fresh=STALE_WORK / "new.profdata",
        refreshed=rules.release_refresh.output.refreshed,
    output:
        builds=directory(STALE_WORK / "builds"),
    log:
        STALE_LOGS / "builds.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        stage=stage("releases.speed:build", PREDICTORS["learned"].module),
        model_stamp=MODEL_STAMP,
        settings=PAIRS.settings,
    script:
        STAGE


rule release_times:
    """Takes every core, so that no other job runs beside it."""
    input:
        new=PAIRS.archive("new"),
        driver=PAIRS.driver,
        builds=rules.release_builds.output.builds,
    output:
        times=STALE_WORK / "times.csv",
    log:
        STALE_LOGS / "times.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        stage=stage("releases.speed:time"),
        settings=PAIRS.settings,
        rounds=TIMED_ROUNDS,
    script:
        STAGE


rule stale_overlap_report:
    input:
        rows=expand(rules.release_refresh.output.row, pair=PAIRS.names),
    output:
        **table_files("stale_overlap", "Stale profiles"),
        **figure_files("stale_overlap", "Stale profiles"),
    log:
        LOGS / "stale_overlap.log",
    wildcard_constraints:
        suite="stale",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("releases.report:overlap"),
    script:
        STAGE


rule stale_speed_report:
    input:
        times=expand(rules.release_times.output.times, pair=PAIRS.timed),
    output:
        **table_files("stale_speed", "Stale profiles"),
        **figure_files("stale_speed", "Stale profiles"),
    log:
        LOGS / "stale_speed.log",
    wildcard_constraints:
        suite="stale",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=stage("releases.report:speed"),
    script:
        STAGE


rule stale_overlap:
    """How much of a fresh profile a stale and a refreshed one have, on real releases."""
    input:
        expand(rules.stale_overlap_report.output, suite="stale"),


rule stale_speed:
    """What each kind of profile is worth in run time and in size."""
    input:
        expand(rules.stale_speed_report.output, suite="stale"),
