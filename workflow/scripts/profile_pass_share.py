from hotorder.experiment.job import job
from hotorder.experiment.stages.profile_training import profile_training

with job(snakemake) as (inputs, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    builds, levels, counts = inputs["builds"], inputs["levels"], outputs["counts"]
    share = slice(int(snakemake.wildcards.share), None, params.shares)
    profile_training(params.suite, program, builds, levels, params.limits, counts, share=share)
