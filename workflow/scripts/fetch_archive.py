from hotorder.experiment.job import job
from hotorder.experiment.stages.fetch import fetch_archive

with job(snakemake) as (_, outputs):
    wildcards = snakemake.wildcards
    fetch_archive(outputs["folder"], wildcards.package, wildcards.version, wildcards.sha256)
