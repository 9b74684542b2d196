from hotorder.experiment.job import job
from hotorder.experiment.stages.notebook import execute

with job(snakemake) as (inputs, outputs):
    execute(inputs["source"], snakemake.params.results, outputs["executed"])
