from hotorder.experiment.job import job
from hotorder.experiment.stages.build import build_passes

with job(snakemake) as (inputs, outputs):
    build_passes(inputs["levels"], snakemake.params.passes, outputs["builds"], snakemake.threads)
