rule fetch_archive:
    """Download and unpack one pinned source archive from the package index."""
    output:
        folder=directory(ARCHIVES / "{package}/{version}/{sha256,[0-9a-f]+}"),
    log:
        "resources/logs/{package}-{version}-{sha256}.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/fetch_archive.py"


rule fetch_cbench:
    """Download cBench, which is then the default suite."""
    input:
        release=config["cbench_release"] or ROOT / "config/cbench-release.yaml",
    log:
        "resources/logs/cbench.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        # Not an output: Snakemake deletes those, and this may be the user's own copy.
        folder=config["cbench"] or FETCHED_CBENCH,
    script:
        "../scripts/fetch_cbench.py"


rule fetch_recorded:
    """Download the GPT-4o answers that the thesis's authors recorded."""
    input:
        release=config["llm"]["recorded_release"] or ROOT / "config/recorded-release.yaml",
        programs=PUBLISHED["published_programs"],
    log:
        "resources/logs/recorded.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        # Not an output, for the same reason.
        folder=str(RECORDED or "resources/recorded"),
    script:
        "../scripts/fetch_recorded.py"
