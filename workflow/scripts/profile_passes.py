from hotorder.experiment.job import job
from hotorder.experiment.stages.profile import profile_training

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    profile_training(
        params.suite, program, inputs["builds"], inputs["levels"], params.limits, outputs["counts"]
    )
