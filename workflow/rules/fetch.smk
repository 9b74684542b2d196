localrules:
    fetch_archive,
    fetch_cbench,


rule fetch_archive:
    output:
        folder=directory("resources/archives/{package}/{version}/{sha256,[0-9a-f]+}"),
    log:
        "resources/logs/{package}-{version}-{sha256}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=10,
    params:
        stage="stages.fetch:fetch_archive",
    script:
        STAGE


rule fetch_cbench:
    """Download cBench, which is then the default suite."""
    input:
        release=config["cbench_release"] or ROOT / "config/cbench-release.yaml",
    log:
        "resources/logs/cbench.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=120,
    params:
        stage="stages.fetch:fetch_cbench",
        # Not an output: Snakemake deletes those, and this may be the user's own copy.
        folder=config["cbench"] or FETCHED_CBENCH,
    script:
        STAGE
