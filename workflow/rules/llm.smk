from hotorder.llm import recorded
from hotorder.llm.options import model_name

try:
    MODEL = model_name(config["llm"])
except HotorderError as error:
    sys.exit(f"hotorder: {error}")

# A model is never asked about a suite that was not chosen.
MODELS = {SETTINGS.suite: MODEL} if MODEL else {}
RECORDED = config["llm"]["recorded"] and Path(config["llm"]["recorded"]).expanduser()


localrules:
    fetch_recorded,


rule llm:
    """One job for the whole suite, so that the caps are the run's and twins are asked once."""
    input:
        builds=lambda wildcards: [
            f"{WORK}/builds/levels/{{twin}}".format(
                suite=wildcards.suite, twin=SETTINGS.twin(wildcards.suite, program)
            )
            for program in SETTINGS.programs(wildcards.suite)
        ],
        counts=for_programs(WORK / "counts/levels/{program}"),
    output:
        # The cache is no output: Snakemake deletes those.
        estimates=directory(WORK / "llm"),
        answers=RESULTS / "llm_answers.csv",
    log:
        LOGS / "llm.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=1440,
    params:
        stage=stage("stages.llm:answer"),
        llm=config["llm"],
        recordings=lambda wildcards: RECORDED and recorded.digest(RECORDED),
    script:
        STAGE


rule fetch_recorded:
    """Download the GPT-4o answers that the thesis's authors recorded."""
    input:
        release=config["llm"]["recorded_release"] or ROOT / "config/recorded-release.yaml",
        programs=ROOT / "config/published/programs.csv",
    log:
        "resources/logs/recorded.log",
    conda:
        ENVIRONMENT
    params:
        stage="stages.llm_fetch:fetch_recorded",
        # Not an output, as it may be the user's own copy.
        folder=str(RECORDED or "resources/recorded"),
    script:
        STAGE
