from hotorder.experiment.job import job
from hotorder.experiment.stages.build import build_levels

with job(snakemake) as (_, outputs):
    params, program = snakemake.params, snakemake.wildcards.program
    builds, jobs = outputs["builds"], snakemake.threads
    build_levels(params.suite, program, params.listing, params.generation, builds, jobs)
