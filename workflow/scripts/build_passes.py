from hotorder.experiment.job import job
from hotorder.experiment.stages.build import build_passes

with job(snakemake) as (inputs, outputs):
    passes, jobs = snakemake.params.passes, snakemake.threads
    build_passes(inputs["levels"], inputs["counts"], passes, outputs["builds"], jobs)
