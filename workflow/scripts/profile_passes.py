from hotorder.experiment.job import job
from hotorder.experiment.stages.profile_training import profile_training

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    builds, levels, shares = inputs["builds"], inputs["levels"], inputs.get("shares", [])
    profile_training(
        params.suite, program, builds, levels, params.limits, outputs["counts"], shares
    )
