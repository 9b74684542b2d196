from hotorder.experiment.job import job
from hotorder.experiment.studies.releases import profile

with job(snakemake) as (inputs, outputs):
    pair = snakemake.params.pair
    profile(pair, inputs["archive"], inputs["inputs"], inputs["driver"], outputs["profdata"])
