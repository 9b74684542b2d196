from hotorder.experiment.job import job
from hotorder.experiment.stages.baseline import baseline

with job(snakemake) as (inputs, outputs):
    baseline(inputs["builds"], outputs["sizes"])
