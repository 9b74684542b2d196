from hotorder.experiment.job import job
from hotorder.experiment.stages.fetch import fetch_cbench

with job(snakemake) as (inputs, _):
    fetch_cbench(inputs["release"], snakemake.params.folder)
