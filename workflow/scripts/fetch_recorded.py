from hotorder.experiment.job import job
from hotorder.experiment.stages.fetch_recorded import fetch_recorded

with job(snakemake) as (inputs, _):
    fetch_recorded(inputs["release"], inputs["programs"], snakemake.params.folder)
