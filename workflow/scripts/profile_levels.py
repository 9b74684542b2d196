from hotorder.experiment.job import job
from hotorder.experiment.stages.profile import profile_levels

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    builds, shares = inputs["builds"], inputs["shares"]
    profile_levels(params.suite, program, builds, params.limits, outputs["counts"], shares)
