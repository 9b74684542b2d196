from hotorder.experiment.job import job
from hotorder.experiment.stages.profile import profile_levels

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    profile_levels(params.suite, program, inputs["builds"], params.limits, outputs["counts"])
