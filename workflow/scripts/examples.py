from hotorder.experiment.job import job
from hotorder.experiment.stages.learn import collect

with job(snakemake) as (inputs, outputs):
    collect(inputs["builds"], inputs["counts"], outputs["examples"])
